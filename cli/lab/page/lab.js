// The page's one state is its settings, which live in the address. Each change asks the server again.

let firstSettings;
let settings = {};
let chosenCut = null;
let curve = { key: null, points: [] };
let isAsking = false;
let isStale = false;
let isCutNew = false;
const waitingSteps = [];
let failedStep = null; // "more" or "fewer", if no split size gave that
let saving;

// Sends a request to the server. If a box has a wrong value, the error's `box` names it.
async function ask(what, query = {}, method = "GET") {
  const response = await fetch(`${what}?${new URLSearchParams(query)}`, { method })
    .catch(() => { throw new Error("splitmr lab has ended. Start it again, and add this address's part after the # to the new one."); });
  if (response.ok) return response.json();
  const refusal = response.headers.get("Content-Type") === "application/json" ? await response.json() : { message: await response.text() };
  throw Object.assign(new Error(), refusal, { status: response.status });
}

// With no error, it clears the last one.
function showProblem(error) {
  showBoxProblem(error?.box, error?.message);
  Object.assign(document.getElementById("problem"), {
    hidden: !error,
    textContent: error?.box ? `Fix ${document.getElementById(error.box).labels[0].textContent} to go on: ${error.message}` : error?.message,
  });
  document.getElementById("views").classList.toggle("stale", Boolean(error));
}

async function drawCut() {
  const [file, offset] = chosenCut;
  showCut(file, await ask("cut", { ...settings, file, offset }), chooseCut);
}

function chooseCut(file, offset) {
  chosenCut = [file, offset];
  isCutNew = true;
  refresh();
}

// Each step starts from the settings that the one before found.
async function takeSteps() {
  while (waitingSteps.length > 0) {
    const [way, from] = [waitingSteps.shift(), { ...settings }];
    const next = await ask(way, from);
    failedStep = next.settings ? null : way;
    if (next.settings && Object.keys(from).every((name) => from[name] === settings[name])) save(next.settings);
  }
}

async function draw() {
  failedStep = null;
  await takeSteps();
  const plan = await ask("plan", settings);
  if (!firstSettings) {
    firstSettings = plan.settings;
    settings = { ...firstSettings };
    makeControls(plan, changeBox, (way) => { waitingSteps.push(way); refresh(); });
    if (plan.job) makeRuns(plan.job, () => settings);
  }
  showProblem(null);
  showValues(settings);
  showControls(plan);
  if (failedStep) document.getElementById("maps-now").append(`. No split size gives ${failedStep}.`);
  showPuzzle(plan);
  showHead(plan);
  showSplits(plan, chooseCut);
  showWaves(plan);
  showCommands(plan);

  const key = ["planner", "format", "open", "max-partitions", "no-split"].map((name) => plan.settings[name]).join();
  if (key !== curve.key) curve = { key, ...await ask("curve", plan.settings) };
  showCurve(plan, curve.points);
  if (chosenCut && plan.files.some(({ index, splits }) => index === chosenCut[0] && splits > 1)) await drawCut();
  else document.getElementById("cut").hidden = true;
  if (isCutNew) document.getElementById("cut").scrollIntoView({ block: "nearest" });
  isCutNew = false;

  // Advice plans the job many times, so it waits until a drag has paused.
  document.getElementById("advice").classList.add("waiting");
  if (!isStale) showAdvice(plan, await ask("advice", plan.settings), change);
}

// One question is out at a time, so a fast drag never queues up.
async function refresh() {
  isStale = true;
  if (isAsking) return;
  document.body.ariaBusy = isAsking = true;
  while (isStale) {
    isStale = false;
    await draw().catch(showProblem);
  }
  document.body.ariaBusy = isAsking = false;
}

function change(values) {
  save(values);
  refresh();
}

// The advice may have chosen Hadoop's combine format, which Spark lacks.
function changeBox(name, value) {
  change({ [name]: value, ...(value === "spark" && settings.format === "combine" && { format: "text" }) });
}

function save(values) {
  Object.assign(settings, values);
  showValues(settings);
  // A format that was not chosen belongs to this input and job, and might not suit another.
  const saved = new URLSearchParams(settings);
  if (settings.format === firstSettings.format) saved.delete("format");
  // Browsers limit how often the address may change.
  clearTimeout(saving);
  saving = setTimeout(() => history.replaceState(null, "", `#${saved}`), 100);
}

// What the address leaves out is as the command line had it.
async function readAddress() {
  clearTimeout(saving);
  const saved = [...new URLSearchParams(location.hash.slice(1))].filter(([name]) => Object.hasOwn(firstSettings, name));
  settings = { ...firstSettings, ...Object.fromEntries(saved) };
  document.activeElement.blur();
  showValues(settings);
  await refresh();
}

window.addEventListener("hashchange", readAddress);
// The controls come from the server's own settings first, so that a wrong address can be fixed.
refresh().then(() => firstSettings && location.hash && readAddress());
