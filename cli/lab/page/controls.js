// The settings' sliders, boxes and switches. They hold text, which only the server reads.

const sliderSteps = 1000;
// Sliders are logarithmic. A size slider is stretched at its large end, where the ranges that give
// one, two or three maps would otherwise be too narrow for a finger.
const sizeStretch = 1.6;

// Three digits, in the unit that suits: what someone would type.
function roundSize(bytes) {
  const power = Math.max(Math.floor(Math.log2(bytes) / 10), 0);
  const amount = Math.round(Number((bytes / 1024 ** power).toPrecision(bytes / 1024 ** power < 10 ? 2 : 3)) * 10) / 10;
  return power === 0 ? `${Math.round(bytes)}` : `${amount}${" kmgtpe"[power]}`;
}

function labelled(name, title, input, ...more) {
  input.id = input.name = name;
  const label = Object.assign(element("label", title), { htmlFor: name });
  const problem = Object.assign(element("p.warning"), { id: `${name}-problem`, role: "alert", hidden: true });
  input.setAttribute("aria-errormessage", problem.id);
  return Object.assign(element("div.control", label, input, problem, more), { id: `${name}-control` });
}

function box(name, title, change, ...more) {
  const input = Object.assign(element("input"), { type: "text", autocomplete: "off", spellcheck: false });
  input.addEventListener("input", () => change(name, input.value.trim()));
  return labelled(name, title, input, more);
}

// A box with a slider that runs from 1 to `most`. At the end `unsetAt`, the key is unset.
function sliding(name, title, change, { most, unsetAt, isCount }) {
  const slider = Object.assign(element("input"), { type: "range", min: 0, max: sliderSteps, id: `${name}-slider`, ariaLabel: title });
  const note = element("span.faint");
  const control = box(name, title, change, slider, note);
  const stretch = isCount ? 1 : sizeStretch;
  const move = (position) => {
    const amount = most ** (1 - (1 - position / sliderSteps) ** stretch);
    change(name, position === unsetAt ? "" : isCount ? `${Math.round(amount)}` : roundSize(amount));
  };
  slider.addEventListener("input", () => move(slider.valueAsNumber));
  control.show = (amount) => {
    const share = Math.min(Math.log(Math.max(amount, 1)) / Math.log(most), 1);
    const position = sliderSteps * (1 - (1 - share) ** (1 / stretch));
    if (document.activeElement !== slider) slider.value = position;
    const words = amount > 9e18 ? "no limit" : name === "row-group" && amount === 0 ? "unknown" : isCount ? withCommas(amount) : `${countOf(amount, "byte")}${amount >= 1024 ? `, or ${byteSize(amount)}` : ""}`;
    slider.ariaValueText = words;
    note.textContent = isCount ? "" : words;
    control.querySelector("[type=text]").placeholder = isCount ? amount || "none" : "default";
  };
  return control;
}

function choice(name, title, values, change) {
  const select = element("select", values.map(([value, text]) => Object.assign(element("option", text), { value })));
  select.addEventListener("input", () => change(name, select.value));
  return labelled(name, title, select);
}

function toggle(name, title, change) {
  const input = Object.assign(element("input"), { type: "checkbox", id: name, name });
  input.addEventListener("input", () => change(name, input.checked ? "1" : ""));
  return Object.assign(element("label.switch", input, ` ${title}`), { id: `${name}-control` });
}

// `stepMaps` takes "fewer" or "more".
function makeControls(plan, change, stepMaps) {
  const most = Math.max(plan.input_bytes, 64);
  const step = (way) => Object.assign(button(`${way === "more" ? "More" : "Fewer"} maps`, () => stepMaps(way)), { id: way });
  const count = (name, title, unsetAt) => sliding(name, title, change, { most: 10000, unsetAt, isCount: true });
  const size = (name, title, unsetAt) => sliding(name, title, change, { most, unsetAt });
  document.getElementById("controls").append(
    size("min", "Minimum split", 0), size("max", "Maximum split", sliderSteps),
    count("goal", "Maps aimed at"),
    size("block", "Block size", sliderSteps), size("partition", "maxPartitionBytes", sliderSteps),
    size("open", "openCostInBytes", sliderSteps), count("min-partitions", "minPartitionNum"), count("max-partitions", "maxPartitionNum", 0),
    size("row-group", "Row-group size", 0),
    Object.assign(element("div.buttons", step("fewer"), step("more"), Object.assign(element("span.faint"), { id: "maps-now", role: "status" })), { id: "steps" }),
    choice("planner", "Planner", [["mapreduce", "Hadoop"], ["mapred", "Hadoop, old API"], ["spark", "Spark SQL"]], change),
    choice("format", "Format", plan.formats.map((name) => [name, name]), change),
    toggle("no-split", "Keep each file whole", change));
  document.getElementById("cluster-controls").append(
    sliding("slots", "Slots", change, { most: 1000, isCount: true }), box("task-start", "Task start", change),
    box("rate", "Bytes a second", change), toggle("slow-node", "A slow node", change),
    toggle("failed-task", "A failed task", change), toggle("speculation", "Speculation", change));
  for (const form of document.forms) form.addEventListener("submit", (event) => event.preventDefault());
}

function showValues(settings) {
  for (const [name, value] of Object.entries(settings)) {
    const input = document.getElementById(name);
    if (!input?.name) continue;
    if (input.type === "checkbox") input.checked = value !== "";
    else if (input !== document.activeElement || input.type !== "text") input.value = value;
  }
}

// Each planner has its own settings.
function showControls(plan) {
  for (const [name, amount] of Object.entries({ ...plan.in_force, slots: plan.slots })) {
    const control = document.getElementById(`${name}-control`);
    control.hidden = name !== "slots" && !plan.in_use.includes(name);
    control.show(amount);
  }
  document.getElementById("steps").hidden = plan.cuts_by_lines;
  document.getElementById("maps-now").textContent = countOf(plan.maps, "map");
}

// `name` is the box that is wrong, if any.
function showBoxProblem(name, message) {
  for (const input of document.querySelectorAll(".control [name]")) {
    const isWrong = input.name === name;
    input.ariaInvalid = isWrong;
    Object.assign(document.getElementById(`${input.name}-problem`), { hidden: !isWrong, textContent: isWrong ? message : "" });
    // A saved address may have a wrong value in a box that the last plan did not use.
    if (isWrong) input.parentNode.hidden = false;
  }
}
