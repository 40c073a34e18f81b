// Lanes of work along an axis of time: a real run's threads, or a model's slots.

const kindsOfWork = {
  map: "map", sort: "sort in memory", spill: "sort and spill to disk", merge: "merge of sorted runs",
  reduce: "reduce", "failed map": "failed map", "failed reduce": "failed reduce",
  copy: "speculative copy", "killed map": "killed, since its copy won",
};
const classOf = (phase) => phase.split(" ")[0];

function intervalBlock(span, phase, isCut, areWhole, files, { start, end, first, last, bytes, pieces }) {
  const task = { copy: "copy of map" }[phase] ?? phase;
  const isTask = /map|reduce/.test(task);
  const isOneTask = isTask && first === last;
  const name = isOneTask ? `${task} ${first}`
    : pieces === 1 ? task
    : `${withCommas(pieces)} ${isTask && !areWhole ? `pieces of ${task}s` : `${task}s`}`;
  // In a solid band, one task's name would pass for the whole band's.
  const label = isOneTask && isCut && name;
  return withDetail(block(classOf(phase) + (isCut ? ".cut" : ""), start - span.start, end - start, span.length, label),
    `${name}${isOneTask && files[first] ? ` (${files[first]})` : ""}: ${duration(end - start)}, from ${duration(start)}${bytes ? `, ${byteSize(bytes)}` : ""}`);
}

// `rows` are pairs of a lane's number and its label. `files` may say what each map reads.
// The axis runs from the first task to the last.
function timeline(allLanes, rows, areWhole, files = {}) {
  const lanes = allLanes.filter(({ phase }) => phase in kindsOfWork);
  if (lanes.length === 0) return element("p", "No task ran.");
  const start = Math.min(...lanes.map(({ intervals }) => intervals[0].start));
  const span = { start, length: largest(lanes.map(({ intervals }) => intervals.at(-1).end)) - start };
  const tracks = rows.map(([thread, label]) => {
    const blocks = lanes.filter((lane) => lane.thread === thread).flatMap(({ phase, intervals }) => {
      // In a crowd, lines could separate only the longest tasks, which would then pass for all of them.
      const isCut = intervals.length <= 60 && intervals.every(({ pieces }) => !areWhole || pieces === 1);
      return intervals.map((interval) => [interval.start, intervalBlock(span, phase, isCut, areWhole, files, interval)]);
    });
    return row(label, track("div.track", blocks.sort(([a], [b]) => a - b).map(([, node]) => node)));
  });
  const ticks = [0, 0.5, 1].map((part) => element("span", duration(start + part * span.length)));
  const isJoined = lanes.some(({ intervals }) => intervals.length > 60 || intervals.some(({ pieces }) => pieces > 1));
  return [
    element("p.legend", Object.entries(kindsOfWork).filter(([phase]) => lanes.some((lane) => lane.phase === phase))
      .map(([phase, meaning]) => element(`span.${classOf(phase)}`, meaning))),
    element("div.rows.timeline", tracks, row("", element("div.axis", ticks))),
    element("p.faint", isJoined && "A solid band is many tasks, too short to draw apart. ",
      element("span.on-screen", "For a block's details, point at it, touch it, or use Tab and the arrow keys.")),
  ];
}
