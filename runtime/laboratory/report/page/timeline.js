// Lanes of work along an axis of time: a real run's threads, or a model's slots.

const kindsOfWork = {
  map: "map", sort: "sort in memory", spill: "sort and spill to disk", merge: "merge of sorted runs",
  reduce: "reduce", "failed map": "failed map", "failed reduce": "failed reduce",
  copy: "speculative copy", "killed map": "killed, since its copy won",
};
const classOf = (phase) => phase.split(" ")[0];

function stretchBlock(span, phase, isCut, areWhole, { start, end, first, last, bytes, pieces }) {
  const task = { copy: "copy of map" }[phase] ?? phase;
  const isTask = /map|reduce/.test(task);
  const isOneTask = isTask && first === last;
  const name = isOneTask ? `${task} ${first}`
    : pieces === 1 ? task
    : `${withCommas(pieces)} ${isTask && !areWhole ? `pieces of ${task}s` : `${task}s`}`;
  // In a solid band, one task's name would pass for the whole band's.
  const label = isOneTask && isCut && name;
  return withDetail(block(classOf(phase) + (isCut ? ".cut" : ""), start - span.start, end - start, span.length, label),
    `${name}: ${duration(end - start)}, from ${duration(start)}${bytes ? `, ${byteSize(bytes)}` : ""}`);
}

// `rows` are pairs of a lane's number and its label. The axis runs from the first task to the last.
function timeline(allLanes, rows, areWhole) {
  const lanes = allLanes.filter(({ phase }) => phase in kindsOfWork);
  if (lanes.length === 0) return element("p", "No task ran.");
  const start = Math.min(...lanes.map(({ stretches }) => stretches[0].start));
  const span = { start, length: largest(lanes.map(({ stretches }) => stretches.at(-1).end)) - start };
  const tracks = rows.map(([thread, label]) => {
    const blocks = lanes.filter((lane) => lane.thread === thread).flatMap(({ phase, stretches }) => {
      // In a crowd, lines could part only the longest tasks, which would then pass for all of them.
      const isCut = stretches.length <= 60 && stretches.every(({ pieces }) => !areWhole || pieces === 1);
      return stretches.map((stretch) => [stretch.start, stretchBlock(span, phase, isCut, areWhole, stretch)]);
    });
    return row(label, track("div.track", blocks.sort(([a], [b]) => a - b).map(([, node]) => node)));
  });
  const ticks = [0, 0.5, 1].map((part) => element("span", duration(start + part * span.length)));
  const isJoined = lanes.some(({ stretches }) => stretches.length > 60 || stretches.some(({ pieces }) => pieces > 1));
  return [
    element("p.legend", Object.entries(kindsOfWork).filter(([phase]) => lanes.some((lane) => lane.phase === phase))
      .map(([phase, meaning]) => element(`span.${classOf(phase)}`, meaning))),
    element("div.rows", tracks, row("", element("div.axis", ticks))),
    element("p.faint", isJoined && "A solid band is many tasks, too short to draw apart. ",
      "For a block's details, point at it, touch it, or use Tab and the arrow keys."),
  ];
}
