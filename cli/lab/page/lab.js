// The page's one state is its settings, which live in the address. Each change asks the server again.

let settings = {};
let ownFormat;
let chosenCut = null;
let curve = { key: null, points: [] };
let isAsking = false;
let isStale = false;
let saving;

async function ask(what, query = {}, method = "GET") {
  const response = await fetch(`${what}?${new URLSearchParams(query)}`, { method })
    .catch(() => { throw new Error("splitmr lab has ended. Start it again, and add this address's part after the # to the new one."); });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function attempt(work) {
  const problem = document.getElementById("problem");
  try {
    await work();
    problem.hidden = true;
  } catch (error) {
    problem.textContent = error.message;
    problem.hidden = false;
  }
  document.getElementById("views").classList.toggle("stale", !problem.hidden);
}

async function drawCut() {
  const [file, offset] = chosenCut;
  showCut(file, await ask("cut", { ...settings, file, offset }), chooseCut);
}

function chooseCut(file, offset) {
  chosenCut = [file, offset];
  attempt(async () => {
    await drawCut();
    document.getElementById("cut").scrollIntoView({ block: "nearest" });
  });
}

async function draw() {
  const plan = await ask("plan", settings);
  settings = { ...plan.settings, ...settings };
  [ownFormat] = plan.formats;
  if (document.getElementById("controls").children.length === 0) {
    makeControls(plan, change);
    if (plan.job) makeRuns(plan.job, () => settings);
  }
  showValues(settings);
  showControls(plan);
  showHead(plan);
  showSplits(plan, chooseCut);
  showWaves(plan);
  showCommands(plan);

  const key = ["planner", "format", "open"].map((name) => plan.settings[name]).join();
  if (key !== curve.key) curve = { key, ...await ask("curve", plan.settings) };
  showCurve(plan, curve.points);
  if (chosenCut && plan.files.some(({ index, splits }) => index === chosenCut[0] && splits > 1)) await drawCut();
  else document.getElementById("cut").hidden = true;
}

// One question is out at a time, so a fast drag never queues up.
async function refresh() {
  isStale = true;
  if (isAsking) return;
  document.body.ariaBusy = isAsking = true;
  while (isStale) {
    isStale = false;
    await attempt(draw);
  }
  document.body.ariaBusy = isAsking = false;
}

function change(name, value) {
  settings[name] = value;
  showValues(settings);
  refresh();
  // A format that was not chosen belongs to this input and job, and might not suit another.
  const saved = new URLSearchParams(settings);
  if (settings.format === ownFormat) saved.delete("format");
  // Browsers limit how often the address may change.
  clearTimeout(saving);
  saving = setTimeout(() => history.replaceState(null, "", `#${saved}`), 100);
}

// The controls come from the server's own settings first, so that a wrong address can be fixed.
async function readAddress() {
  if (document.getElementById("controls").children.length === 0) await refresh();
  const saved = [...new URLSearchParams(location.hash.slice(1))].filter(([name]) => Object.hasOwn(settings, name));
  if (saved.length === 0) return;
  Object.assign(settings, { format: ownFormat }, Object.fromEntries(saved));
  document.activeElement.blur();
  showValues(settings);
  await refresh();
}

window.addEventListener("hashchange", readAddress);
readAddress();
