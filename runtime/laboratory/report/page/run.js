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
  const { tasks, records, unfinished } = report.map_loads;
  const describe = (split) => split >= records.length ? ""
    : unfinished.includes(tasks[split]) ? " did not finish" : ` read ${countOf(records[split], "record")}`;
  return section("splits", "Files cut into splits", formula(report), fileBars(report, { describe }));
}

const intervalsOf = (report, phase) =>
  report.lanes.filter((lane) => lane.phase === phase).flatMap((lane) => lane.intervals);
const piecesOf = (report, phase) => sum(intervalsOf(report, phase).map(({ pieces }) => pieces));

// Names the tasks that had a failed attempt. Very short ones may share a block, which has no name.
function failedAttempts(report) {
  const all = ["map", "reduce"].flatMap((kind) => intervalsOf(report, `failed ${kind}`)
    .flatMap(({ first, last }) => [`${kind} ${first}`, `${kind} ${last}`]));
  const names = [...new Set(all)];
  const count = piecesOf(report, "failed map") + piecesOf(report, "failed reduce");
  return count > 0 && element("p.warning", `${countOf(count, "attempt")} failed: `,
    names.slice(0, 10).join(", "), names.length > 10 ? " and more." : ".",
    !report.failure && " The output of a failed attempt is dropped, and its task runs again.");
}

// In a small job, the commit's wait for the disk would leave the tasks no space, so it is not drawn.
function timelineSection(report) {
  const threads = Array.from({ length: report.threads }, (_, thread) => [thread, `thread ${thread}`]);
  const [commit] = intervalsOf(report, "commit");
  const isShared = piecesOf(report, "map") > report.maps || piecesOf(report, "reduce") > report.reduces;
  return section("timeline", "Tasks on a timeline", failedAttempts(report), timeline(report.lanes, threads, !isShared),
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
    const [name, records, remark] = items.slice(i, i + each).reduce((a, b) => (b[1] > a[1] ? b : a));
    columns.push(withDetail(element("div"), `${name}: ${countOf(records, "record")}${remark ? `, ${remark}` : ""}`));
    columns.at(-1).style.height = percent(records, most);
  }
  return [
    track(`div.columns.${kind}`, columns),
    element("p.faint", `The ${kind}s in ${kind === "map" ? "input order" : "order"}; the tallest is ${countOf(most, "record")}.`,
      each > 1 && ` Each column is the busiest of ${withCommas(each)} neighbours.`, " The five busiest:"),
    bars(kind, [...items].sort((a, b) => b[1] - a[1]).slice(0, 5), (n) => countOf(n, "record")),
  ];
}

function loads(kind, { tasks, records, unfinished }) {
  const stopped = new Set(unfinished);
  const items = tasks.map((task, i) => [`${kind} ${task}`, records[i], stopped.has(task) && "unfinished"]);
  const most = largest(records);
  const mean = sum(records) / records.length;
  const idle = records.filter((count) => count === 0).length;
  return [
    stopped.size > 0 ? element("p", `${countOf(stopped.size, kind)} of ${withCommas(records.length)} did not finish, so the loads cannot be compared.`)
    : records.length > 1 && most > 0 && element(kind === "reduce" && most >= 1.5 * mean ? "p.warning" : "p",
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
  return section("reduces", "Records per reducer", loads("reduce", report.reduce_loads),
    counterOf(report, "COMBINE_INPUT_RECORDS") > 0 &&
    element("p.faint", "Records are counted after combining, so a frequent key weighs less than it did in the maps."));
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
  const memory = `the ${byteSize(report.sort_memory)} of memory that is set aside for them`;
  return section("spills", "Spills", element("p",
    report.reduces === 0 ? "No spills: with no reduces, nothing is sorted."
    : spills === 0 ? "No spills: the sorted records fitted in memory."
    : [`${countOf(spills, "spill")} wrote ${bytes("spill")} of sorted records to disk, because they outgrew ${memory}.`,
      report.is_sort_memory_capped
        ? " A Python job keeps no more than that unless --memory is given, since a spill takes far less time than its mapper."
        : ` That is their share of the ${byteSize(report.memory)} that --memory allows.`],
    merges > 0 && ` ${countOf(merges, "merge")} joined ${bytes("merge")} of sorted runs into longer ones.`));
}

function keysSections(report) {
  const { hot_keys: atReduces, hot_map_keys: atMaps, counted_map_records: counted, top_results: results } = report;
  if (!atReduces) return [];
  const keyBars = (kind, keys) => bars(kind, keys.map(({ key, values, reduce }) =>
    [[element("code", key), kind === "reduce" && element("span.faint", ` in reduce ${reduce}`)], values]),
    (values) => `${kind === "map" && report.has_dropped_keys ? "at least " : ""}${countOf(values, "record")}`);
  const which = counted < counterOf(report, "MAP_OUTPUT_RECORDS") ? "first " : "";
  return [
    section("keys", "Hottest keys",
      atMaps.length > 0 && [element("p", `Before combining, in the ${which}${countOf(counted, "record")} that the maps wrote:`), keyBars("map", atMaps)],
      atReduces.length > 0 ? [atMaps.length > 0 && element("p", "After combining, at the reduces:"), keyBars("reduce", atReduces)]
        : element("p", report.reduces === 0 ? "This job has no reduces, so keys are not grouped."
          : atMaps.length > 0 ? "Combining left one record for each key, so none of these overloads a reduce."
          : counted > 0 ? `No key stands out in the ${which}${countOf(counted, "record")} that the maps wrote.` : "Each key has only one record.")),
    section("results", "Top results", results.length === 0 ? element("p", "No line of the output has a number to rank it by.")
      : bars("merge", results.map(({ line, number }) => [element("code", line), number]), inFull)),
  ];
}

function failureSection({ failure }) {
  return section("failure", "The job failed", element("p.warning.verdict", failure),
    element("p.faint", "The whole message is on standard error. It is left out here, since it may quote a record or a password. " +
      "The rest of this page shows the run up to the failure."));
}

// What stands under the title of one step.
function stepSections(report) {
  return [
    origin(report),
    ...report.notices.map((notice) => element("p.warning", notice)),
    splitsSection(report),
    timelineSection(report),
    reducesSection(report),
    ...(report.failure ? [] : keysSections(report)),
    mapsSection(report),
    ...(report.failure ? [] : [spillsSection(report)]),
    section("counters", "Counters", report.failure && element("p.faint", "These count only the work that finished."),
      table("table", { Counter: "", Value: ".figure" },
        report.counters.map(({ name, value }) => [element("code", name), withCommas(BigInt(value))]))),
    settingsSection(report),
  ];
}

// One step after another. Where there are several, the sections' names gain their step.
function runPage(steps) {
  const parts = steps.flatMap((report, index) => [
    header(`splitmr run: ${report.job}${report.failure && steps.length > 1 ? " (failed)" : ""}`, [
      inputFact(report), countFact(report.maps, "map"), ...(report.failure ? [] : [[byteSize(report.shuffle_bytes), "shuffled"]]),
      countFact(report.reduces, "reduce"),
      [duration(report.seconds), `on ${countOf(report.threads, "thread")}${report.classic ? ", classic" : ""}`],
    ]),
    ...stepSections(report).map((part) => (part.id && steps.length > 1 ? Object.assign(part, { id: `step-${index + 1}-${part.id}` }) : part)),
  ]);
  return steps.at(-1).failure ? [failureSection(steps.at(-1)), ...parts] : parts;
}

// What `splitmr splits --report` draws. No job has run.
function planPage(plan) {
  return [
    header("splitmr splits", [inputFact(plan), countFact(plan.maps, "map")]),
    section("splits", "Files cut into splits", formula(plan), fileBars(plan)),
  ];
}
