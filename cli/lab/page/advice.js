// What to try, what to set, and the lines to copy.

// The puzzle is about Hadoop's own formula.
const isPuzzle = (plan) => plan.is_puzzle && plan.settings.planner === "mapreduce" && plan.settings.format === "text";

function showPuzzle(plan) {
  document.getElementById("puzzle").hidden = !isPuzzle(plan);
}

// The hint is placed below the controls, so that they do not move when it appears or disappears.
function hintFor(plan, advice) {
  const [file] = plan.files;
  if (isPuzzle(plan)) return plan.maps === 2 && "Solved: 2 maps. The formula below says which setting won.";
  if (advice.stragglers.length > 0) {
    return ["The job waits for ", element("code", advice.stragglers[0].path), `, which takes ${duration(advice.stragglers[0].seconds)}. `,
      button("See the advice", () => document.getElementById("advice").scrollIntoView())];
  }
  if (plan.maps === 1 && file.size > 1 && !file.is_whole && !plan.cuts_by_lines)
    return "This input fits in one split, so it has one map and no cuts. Press More maps, or drag a split size to the left.";
  return null;
}

function stragglersOf({ stragglers, straggler_count: count }) {
  return count > 0 && [
    element("p", `The job waits for ${count === 1 ? "this straggler" : `these ${withCommas(count)} stragglers`}:`),
    element("ul", stragglers.map(({ path, seconds, why_whole: why }) =>
      element("li", element("code", path), `: ${duration(seconds)}`, why && `, since ${why} cannot be split`)),
      count > stragglers.length && element("li", `and ${withCommas(count - stragglers.length)} more`)),
  ];
}

function showAdvice(plan, advice, apply) {
  const hint = hintFor(plan, advice);
  fill("hint", hint).hidden = !hint;
  const hadFocus = document.getElementById("advice").contains(document.activeElement);
  const choices = advice.choices.some((choice) => choice.settings) && table("table.stacks.labelled",
    { "Settings, best first": "", Maps: ".figure", Waves: ".figure", Time: ".figure", "": ".figure" },
    advice.choices.map(({ options, maps, waves, seconds, settings }) => [
      element("code", options.join(" ") || "the defaults"), withCommas(maps), withCommas(waves), duration(seconds),
      settings ? button("Apply", () => apply(settings)) : "in use"]));
  const node = fill("advice", element("h2", "Advice"), stragglersOf(advice),
    advice.remarks.map((remark) => element("p", remark)), choices,
    element("p.faint", "These are estimates for the maps alone, on the cluster above, with no slow node and no failure."));
  node.classList.remove("waiting");
  if (hadFocus) node.focus({ preventScroll: true });
}

function copyable(text) {
  const copy = button("Copy", () => navigator.clipboard.writeText(text).then(
    () => { copy.textContent = "Copied"; },
    () => { copy.textContent = "The browser refused. Select the text to copy it."; }));
  return [element("pre", text), element("div.buttons", copy)];
}

function showCommands(plan) {
  const isSpark = plan.settings.planner === "spark";
  const where = isSpark ? "Add these options to spark-submit, spark-sql or pyspark"
    : plan.is_streaming ? "Add these options to hadoop jar"
    : "Add these options to hadoop jar, after the name of the job's class";
  fill("paste", element("h2", `These settings for ${isSpark ? "Spark" : "Hadoop"}`),
    element("p", `${where}. `, plan.is_streaming && !isSpark && "Put each -D first, with any -files, and any -inputformat beside -mapper. ",
      !plan.cluster_cuts_more && `On the same files, they give ${countOf(plan.maps, isSpark ? "partition" : "map")}.`),
    plan.cluster_cuts_more && element("p.warning", "The cluster will have more tasks than this page, since it cuts some files that are kept whole here."),
    copyable(plan.to_paste));
  fill("commands", element("h2", "These settings for splitmr"),
    plan.reads_standard_input && element("p", "The listing came from a pipe. Save it as listing.txt, or remove the end of the command and pipe it in again."),
    plan.commands.map(copyable),
    element("p.faint", "They are also in this page's address, after the #. That part works with any later splitmr lab."));
}
