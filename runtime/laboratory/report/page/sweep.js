// The report of a sweep: one job at several split settings.

function verdictSection({ runs, outputs_agree: agree, difference, lesson }) {
  if (agree) {
    return section("verdict", "The outputs agree",
      element("p", runs.length === 1 ? "There was only one run." : "Every run wrote the same lines."),
      lesson !== "" && element("p.warning", `But ${lesson}.`));
  }
  return section("verdict", "The outputs disagree",
    element("p.warning", `${lesson[0].toUpperCase()}${lesson.slice(1)}.`),
    element("p", `${runs[difference.run].options} first differs from ${runs[0].options} at line ` +
      `${withCommas(difference.line)} of the parts, joined.`));
}

function sweepPage(report) {
  const { runs } = report;
  const fastest = runs.length > 1 && runs.reduce((a, b) => (b.seconds < a.seconds ? b : a));
  const chart = (member, kind, title, inWords, meaning) => section(member, title,
    meaning && element("p.faint", meaning),
    bars(kind, runs.map((run) => [element("code", run.options), run[member], member === "seconds" && run === fastest && "fastest"]), inWords));
  // A bar is what the skew has over 1: a full one for an even load would look like trouble.
  const skewChart = (member, kind, title, meaning) => section(member, title,
    element("p.faint", meaning, " An even load has skew 1, and no bar."),
    bars(kind, runs.map((run) => [element("code", run.options), run[member].toFixed(2) - 1]),
      (over) => (over + 1).toFixed(2), largest([1, ...runs.map((run) => run[member] - 1)])));
  const shuffles = report.reduces > 0;
  return [
    header(`splitmr sweep: ${report.job}`, [
      inputFact(report), countFact(runs.length, "run"), countFact(report.reduces, "reduce"),
      countFact(report.threads, "thread"),
    ]),
    origin(report),
    element("p.faint", report.classic
      ? "Run as --classic: one thread and one combine for each task, as in Hadoop."
      : "Run with --helping: threads share large tasks, which hides what a setting costs on Hadoop."),
    report.has_steps && element("p.faint", "The settings change only the first of this job's steps. Maps, reduces and skew are that step's. Time and shuffle are the whole job's."),
    verdictSection(report),
    chart("maps", "map", "Maps", withCommas),
    chart("seconds", "merge", "Time", duration,
      "Each time is of one run. Hadoop also starts a JVM for each task, so many maps cost it more."),
    shuffles && chart("shuffle_bytes", "reduce", "Shuffle", byteSize,
      "What the maps sent to the reduces, after any combining."),
    skewChart("map_skew", "map", "Map skew", "The longest split over the mean."),
    report.reduces > 1 && skewChart("reduce_skew", "reduce", "Reduce skew",
      "The busiest reduce's records over the mean."),
    section("runs", "Runs", table("table.stacks.labelled",
      { Options: ".whole", "Split size": ".figure", Maps: ".figure", Time: ".figure", Shuffle: ".figure", Output: ".whole" },
      runs.map((run, i) => [
        element("code", run.options), run.uses_split_size ? withCommas(run.split_size) : "-", withCommas(run.maps),
        `${duration(run.seconds)}${run === fastest ? ", fastest" : ""}`, byteSize(run.shuffle_bytes), i === 0 ? "first" : run.agrees ? "same" : "differs",
      ]))),
    settingsSection(report, "Those of the first run."),
  ].filter(Boolean);
}
