// The report of one run.

// Which input, and when.
function origin(report) {
  const shown = report.inputs.slice(0, 5).join(", ") + (report.inputs.length > 5 ? ", ..." : "");
  const time = new Date(1000 * report.written_at).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "long" });
  return Object.assign(element("p.faint", "Input: ", element("code", shown), `. Ended ${time}.`), { id: "origin" });
}

function settingsSection(report, remark) {
  const list = (settings) => table("table.stacks", { Key: "", Value: "", From: ".faint" },
    settings.map(({ key, value, source }) => [element("code", key), element("code", value), source]));
  const given = report.settings.filter(({ source }) => source !== "default");
  const defaults = report.settings.filter(({ source }) => source === "default");
  return section("settings", "Settings",
    remark && element("p", remark),
    report.options.length > 0 && element("p", "Options: ", element("code", report.options.join(" "))),
    given.length > 0 ? list(given) : element("p", "Each of Hadoop's keys has its default."),
    element("details", element("summary", countOf(defaults.length, "default")), list(defaults)),
    element("p.faint", `Written by splitmr ${report.version}. A value that might be a secret is hidden.`));
}

function splitsSection(report) {
  const { records } = report.map_loads;
  const describe = (split) => split < records.length && !report.failure ? ` read ${countOf(records[split], "record")}` : "";
  return section("splits", "Files cut into splits", formula(report), fileBars(report, { describe }));
}

const intervalsOf = (report, phase) =>
  report.lanes.filter((lane) => lane.phase === phase).flatMap((lane) => lane.intervals);
const piecesOf = (report, phase) => sum(intervalsOf(report, phase).map(({ pieces }) => pieces));

// In a small job, the commit's wait for the disk would leave the tasks no space, so it is not drawn.
function timelineSection(report) {
  const threads = Array.from({ length: report.threads }, (_, thread) => [thread, `thread ${thread}`]);
  const [commit] = intervalsOf(report, "commit");
  const isShared = piecesOf(report, "map") > report.maps || piecesOf(report, "reduce") > report.reduces;
  return section("timeline", "Tasks on a timeline", timeline(report.lanes, threads, !isShared),
    element("p.faint", report.reduces > 0 && "No reduce starts until every map has ended.",
      commit && ` Committing the output then took ${duration(commit.end - commit.start)}.`,
      isShared && " Threads shared the pieces of large tasks, so a task can appear many times; " +
        "--classic gives each task one thread, as Hadoop does."));
}

// Too many tasks for a bar each: columns in task order, then the busiest by name.
function manyLoads(kind, items) {
  const each = Math.ceil(items.length / 120);
  const most = largest(items.map(([, records]) => records));
  const columns = [];
  for (let i = 0; i < items.length; i += each) {
    const [name, records] = items.slice(i, i + each).reduce((a, b) => (b[1] > a[1] ? b : a));
    columns.push(withDetail(element("div"), `${name}: ${countOf(records, "record")}`));
    columns.at(-1).style.height = percent(records, most);
  }
  return [
    track(`div.columns.${kind}`, columns),
    element("p.faint", `The ${kind}s in ${kind === "map" ? "input order" : "order"}; the tallest is ${countOf(most, "record")}.`,
      each > 1 && ` Each column is the busiest of ${withCommas(each)} neighbours.`, " The five busiest:"),
    bars(kind, [...items].sort((a, b) => b[1] - a[1]).slice(0, 5), (n) => countOf(n, "record")),
  ];
}

function loads(kind, { tasks, records }) {
  const items = tasks.map((task, i) => [`${kind} ${task}`, records[i]]);
  const most = largest(records);
  const mean = sum(records) / records.length;
  const idle = records.filter((count) => count === 0).length;
  return [
    records.length > 1 && most > 0 && element(kind === "reduce" && most >= 1.5 * mean ? "p.warning" : "p",
      `Skew ${(most / mean).toFixed(2)}, where 1 is even: the busiest read ${countOf(most, "record")}, `,
      `and the mean is ${mean < 100 ? Number(mean.toPrecision(3)) : withCommas(Math.round(mean))}.`,
      idle > 0 && ` ${countOf(idle, kind)} of ${withCommas(records.length)} read nothing.`),
    items.length <= 32 ? bars(kind, items, (n) => countOf(n, "record")) : manyLoads(kind, items),
  ];
}

const counterOf = (report, wanted) => Number(report.counters.find(({ name }) => name === wanted).value);

function reducesSection(report) {
  if (report.reduces === 0) {
    return section("reduces", "Records per reducer",
      element("p", "This job has no reduces: each map wrote its own part."));
  }
  const combined = report.folds && !report.classic
    ? "Records are counted after combining, which here leaves one for each key."
    : "Records are counted after combining, so a frequent key weighs less than it did in the maps.";
  return section("reduces", "Records per reducer", loads("reduce", report.reduce_loads),
    counterOf(report, "COMBINE_INPUT_RECORDS") > 0 && element("p.faint", combined));
}

function mapsSection(report) {
  return section("maps", "Records per map", report.map_loads.tasks.length < report.maps
    ? element("p", `The ${countOf(report.maps, "map")} are too many to list. They read `,
      `${countOf(counterOf(report, "MAP_INPUT_RECORDS"), "record")} in all.`)
    : loads("map", report.map_loads));
}

function spillsSection(report) {
  const bytes = (phase) => byteSize(sum(intervalsOf(report, phase).map((interval) => interval.bytes)));
  const [spills, merges] = [piecesOf(report, "spill"), piecesOf(report, "merge")];
  const budget = `the memory budget of ${byteSize(report.memory)}`;
  return section("spills", "Spills", element("p",
    report.reduces === 0 ? "No spills: with no reduces, nothing is sorted."
    : spills === 0 ? `No spills: the sorted records fitted in ${budget}.`
    : `${countOf(spills, "spill")} wrote ${bytes("spill")} of sorted records to disk, to stay within ${budget}.`,
    merges > 0 && ` ${countOf(merges, "merge")} joined ${bytes("merge")} of sorted runs into longer ones.`));
}

function keysSections({ hot_keys: keys, top_results: results }) {
  if (!keys) return [];
  return [
    section("keys", "Hottest keys", keys.length === 0 ? element("p", "No key reached a reduce with more than one value.")
      : bars("reduce", keys.map(({ key, values, reduce }) => [[element("code", key), element("span.faint", ` in reduce ${reduce}`)], values]),
        (values) => countOf(values, "value"))),
    section("results", "Top results", results.length === 0 ? element("p", "No line of the output has a number to rank it by.")
      : bars("merge", results.map(({ line, number }) => [element("code", line), number]), (number) => number.toLocaleString("en-US"))),
  ];
}

function runPage(report) {
  return [
    header(`splitmr run: ${report.job}`, [
      inputFact(report), countFact(report.maps, "map"), [report.failure ? "-" : byteSize(report.shuffle_bytes), "shuffled"],
      countFact(report.reduces, "reduce"),
      [duration(report.seconds), `on ${countOf(report.threads, "thread")}${report.classic ? ", classic" : ""}`],
    ]),
    origin(report),
    ...report.notices.map((notice) => element("p.warning", notice)),
    ...(report.failure ? [section("failure", "The job failed", element("p.warning",
      `It ended when ${report.failure} failed. This is the run up to then; the cause went to standard error.`))] : []),
    splitsSection(report),
    timelineSection(report),
    reducesSection(report),
    ...(report.failure ? [] : keysSections(report)),
    mapsSection(report),
    ...(report.failure ? [] : [spillsSection(report)]),
    section("counters", "Counters", table("table", { Counter: "", Value: ".figure" },
      report.counters.map(({ name, value }) => [element("code", name), withCommas(BigInt(value))]))),
    settingsSection(report),
  ];
}

// What `splitmr splits --report` draws. No job has run.
function planPage(plan) {
  return [
    header("splitmr splits", [inputFact(plan), countFact(plan.maps, "map")]),
    section("splits", "Files cut into splits", formula(plan), fileBars(plan)),
  ];
}

// One step after another. The sections' names gain their step, to stay apart.
function stepsPage(steps) {
  return steps.flatMap((step, index) => runPage(step).map((part) =>
    part.id ? Object.assign(part, { id: `step-${index + 1}-${part.id}` }) : part));
}
