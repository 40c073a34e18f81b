// Running the job, and stepping through a small run.

// `ask` is lab.js's. A run's own problems stand beside its buttons.
function makeRuns(job, settingsNow) {
  const problem = Object.assign(element("p.warning"), { id: "run-problem", role: "alert", hidden: true });
  function showFailure(error) {
    showRunning(false);
    Object.assign(problem, { hidden: false, textContent: error.message });
  }
  const start = button(`Run ${job}`, async () => {
    problem.hidden = true;
    showRunning(true);
    // 409 says that a run is under way, which another tab may have started.
    await ask("run", settingsNow(), "POST").catch((error) => { if (error.status !== 409) throw error; })
      .then(watch).catch(showFailure);
  });
  const cancel = button("Cancel", () => ask("cancel", {}, "POST").catch(showFailure), false);
  const progress = Object.assign(element("progress"), { hidden: true, ariaLabel: "Progress" });
  const state = Object.assign(element("span.faint"), { role: "status" });
  const [chart, stepper] = [element("div"), Object.assign(element("div"), { id: "stepper" })];
  Object.assign(start, { id: "run" });
  Object.assign(cancel, { id: "cancel" });
  fill("runs", element("h2", "Runs"), element("div.buttons", start, cancel, progress, state), problem, chart, stepper,
    element("p.faint", "A run is on this machine, with one thread for each task, as --classic. Its output is thrown away."));

  function showStages(number, stages) {
    let at = 0;
    const text = Object.assign(element("pre"), { id: "stage", role: "status" });
    const go = (step) => {
      at = (at + step + stages.length) % stages.length;
      text.textContent = stages[at];
    };
    const next = button("Next stage", () => go(1));
    stepper.replaceChildren(element("h3", `Run ${number + 1}, from split to reduce`),
      element("div.buttons", button("Previous stage", () => go(-1)), next), text);
    go(0);
    next.focus();
  }

  function showChart(runs) {
    const most = largest(runs.map(({ seconds }) => seconds));
    chart.replaceChildren(...runs.map((run, number) => element("div.a-run",
      element("div.file", element("code", `${number + 1}. ${run.label || "the defaults"}`),
        !run.failure && element("span.faint", `${countOf(run.maps, "map")}, ${byteSize(run.shuffle_bytes)} shuffled, ${duration(run.seconds)}`)),
      run.failure ? element("pre.warning", run.failure) : element("div.track", block("merge", 0, run.seconds, most)),
      run.has_stages && element("div.buttons", button(`Step through run ${number + 1}`,
        () => ask("stages", { run: number }).then(({ stages }) => showStages(number, stages), showFailure))))));
  }

  function showRunning(isRunning) {
    const hadFocus = [start, cancel].includes(document.activeElement);
    [start.disabled, cancel.disabled, progress.hidden] = [isRunning, !isRunning, !isRunning];
    if (hadFocus) (isRunning ? cancel : start).focus();
    if (!isRunning) state.textContent = "";
  }

  async function watch() {
    for (let isRunning = true; isRunning;) {
      const now = await ask("runs");
      isRunning = now.is_running;
      progress.value = now.total > 0 ? now.done / now.total : 0;
      state.textContent = `${now.phase}: ${Math.round(100 * progress.value)}%`;
      showRunning(isRunning);
      if (now.runs.length !== chart.children.length) showChart(now.runs);
      if (isRunning) await new Promise((resume) => setTimeout(resume, 100));
    }
  }
  watch().catch(showFailure);
}
