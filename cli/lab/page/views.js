// What the server's answers look like. Nothing here plans, reads or estimates.

function fill(id, ...children) {
  const node = document.getElementById(id);
  node.replaceChildren(...element("div", children).childNodes);
  node.hidden = false;
  return node;
}

function button(text, action, isOn = true) {
  const node = Object.assign(element("button", text), { type: "button", disabled: !isOn });
  node.addEventListener("click", action);
  return node;
}

function showHead(plan) {
  fill("head", header("splitmr lab", [
    inputFact(plan), ...(plan.cuts_by_size ? [[byteSize(plan.split_size), "split size"]] : []), countFact(plan.maps, "map"),
    ...(plan.empty_maps > 0 ? [countFact(plan.empty_maps, "empty map")] : []),
    [withCommas(plan.waves), `${plan.waves === 1 ? "wave" : "waves"} on ${countOf(plan.slots, "slot")}`],
    [duration(plan.played_seconds ?? plan.seconds), "estimated"],
  ]));
}

// `offset` is null where the cuts are too many to draw. A click then picks the nearest.
function knife(file, offset, scale, choose) {
  const node = button("", (event) => {
    const { left, width } = node.getBoundingClientRect();
    choose(file.index, offset ?? Math.round(event.detail === 0 ? 0 : file.size * Math.max(event.clientX - left, 0) / width));
  });
  node.className = offset === null ? "knife anywhere" : "knife";
  node.dataset.place = `${file.index} ${offset}`;
  node.style.left = percent(offset ?? 0, scale);
  if (offset === null) node.style.width = percent(file.size, scale);
  return withDetail(node, offset === null ? "Show the nearest cut" : `Show the cut at byte ${withCommas(offset)}`);
}

function showSplits(plan, choose) {
  const hasCuts = plan.files.some(({ splits }) => splits > 1);
  fill("splits", element("h2", "Files cut into splits"), formula(plan),
    plan.notices.map((notice) => element("p.warning", notice)),
    fileBars(plan, { cutAt: (file, offset, scale) => knife(file, offset, scale, choose) }),
    hasCuts && element("p.faint", "Click a cut to see what happens there."))
    .classList.toggle("crowded", plan.files.some(({ cuts }) => cuts.length > 40));
}

const marked = (text) => text.replace(/\t/g, "\u2192\t").replace(/\r\n|\r|\n/g, (end) => (end === "\r" ? "\\r\n" : "\u21b5\n"));

function storyOf(cut) {
  const bytes = countOf(cut.skipped_bytes, "byte");
  const isIdle = cut.next_owner !== cut.right;
  const rest = cut.next_owner === undefined ? "No record is left after that."
    : `${isIdle ? "No record starts in the bytes of map " + cut.right + " here. " : ""}The next record belongs to map ${cut.next_owner}.`;
  if (cut.is_compressed) {
    return `bzip2 is cut between its blocks, and a map reads the blocks that start in its split. ${cut.skipped_bytes === 0 ? ""
      : `Map ${cut.owner} reads past its last block to finish a record: the shaded ${bytes}. `}${rest}`;
  }
  if (cut.skipped_bytes === 0) return `The cut falls between two records, so nothing is skipped. ${rest}`;
  if (!cut.is_in_record) return `The cut falls on a line that is no record, such as a header or a blank line. No map needs the shaded ${bytes}. ${rest}`;
  if (cut.owner === cut.right) return `Map ${cut.right} reads on across this cut, since it has the chunks on both sides.`;
  const where = cut.begun === "" ? "The underlined record starts exactly on the cut, and so goes to the earlier map" : "The cut falls inside the underlined record";
  return `${where}. Map ${cut.owner} reads past its end to finish it: the shaded ${bytes}. Map ${cut.right} skips them, so the record is read once. ${rest}`;
}

function showCut(file, cut, choose) {
  const hadFocus = document.getElementById("cut").contains(document.activeElement) && document.activeElement.textContent;
  const steps = [button("Previous cut", () => choose(file, cut.previous), cut.previous > 0), button("Next cut", () => choose(file, cut.next), cut.next > 0)];
  fill("cut", element("h2", `The cut at byte ${withCommas(cut.offset)}`),
    element("p.faint", element("code", cut.path), `, between map ${cut.left} and map ${cut.right}`),
    cut.parquet ? element("p", cut.parquet) : cut.skipped === undefined ? element("p", "This file is only a size, so it has no bytes to show. Start splitmr lab on a real file to see them.") : [
      element("pre.bytes", element("span.other", cut.starts_file ? "" : "\u2026", marked(cut.earlier ?? "")),
        element("span.begun", marked(cut.begun ?? "")), element("span.the-cut", "cut"),
        element("span.skipped", marked(cut.skipped), cut.is_abridged && "\u2026"), element("span.other", marked(cut.later), !cut.ends_file && "\u2026")),
      element("p", storyOf(cut)),
    ],
    element("div.buttons", steps));
  if (hadFocus) (steps.find((step) => step.textContent === hadFocus && !step.disabled) ?? steps.find((step) => !step.disabled))?.focus();
  for (const node of document.querySelectorAll(".knife")) node.classList.toggle("chosen", node.dataset.place === `${file} ${cut.offset}`);
}

function tick(side, place, text) {
  const node = element("span", text);
  node.style[side] = `${place}%`;
  return node;
}

function showCurve(plan, points) {
  if (points.length === 0) {
    document.getElementById("curve").hidden = true;
    return;
  }
  const [least, most] = [points[0][0], points.at(-1)[0]];
  const mostMaps = Math.max(largest(points.map(([, maps]) => maps)), 2);
  const within = (share) => Math.min(Math.max(share, 0), 1);
  const x = (size) => 100 * within(Math.log(size / least) / Math.log(most / least));
  const y = (maps) => 95 - 90 * within(Math.log(Math.max(maps, 1)) / Math.log(mostMaps));
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("preserveAspectRatio", "none");
  // Several steps between two points are a slope, since their places are not known.
  path.setAttribute("d", points.map(([size, maps], i) => i === 0 ? `M0 ${y(maps)}`
    : points[i - 1][1] - maps === 1 ? `H${x(size)}V${y(maps)}` : `L${x(size)} ${y(maps)}`).join(""));

  const size = plan.cuts_by_size ? plan.split_size : plan.in_force.max;
  const place = `${size > 9e18 ? "no limit" : byteSize(size)}: ${countOf(plan.maps, "map")}`;
  const here = withDetail(element("div.here"), `You are here, at ${place}`);
  Object.assign(here.style, { left: `${x(size)}%`, top: `${y(plan.maps)}%` });
  const powers = (base, from, to) => Array.from({ length: 64 }, (_, i) => base ** i).filter((n) => n >= from && n <= to);
  const sizeTicks = powers(most / least > 2000 || innerWidth < 600 ? 32 : 4, least * 1.3, most / 1.3);
  fill("curve", element("h2", "Maps against split size"),
    element("div.chart",
      element("div.ticks.up", powers(mostMaps > 50 ? 10 : 2, 1, mostMaps).map((maps) => tick("top", y(maps), withCommas(maps)))),
      track("div.plot", svg, here),
      element("div.ticks.across", sizeTicks.map((bytes) => tick("left", x(bytes), byteSize(bytes))))),
    element("p.faint", `The dot is your setting, ${place}. Both axes are logarithmic.`));
}

function showWaves(plan) {
  if (!plan.lanes) {
    return fill("waves", element("p", `${countOf(plan.maps, "task")} are too many to draw. They take about ${duration(plan.seconds)}, in ${countOf(plan.waves, "wave")}, with no slow node and no failure.`));
  }
  const used = plan.lanes.map(({ thread }) => thread);
  const shown = [...new Set([...Array(Math.min(plan.slots, 24)).keys(), ...used])].sort((a, b) => a - b);
  const rows = shown.map((slot) => [slot, `slot ${slot}${slot === 0 && plan.settings["slow-node"] ? ", slow" : ""}`]);
  const isChanged = Math.abs(plan.played_seconds - plan.seconds) > 1e-6 * plan.seconds;
  const isIdle = plan.settings.speculation && !plan.lanes.some(({ phase }) => phase === "copy");
  return fill("waves",
    element("p", `${countOf(plan.maps, "task")} on ${countOf(plan.slots, "slot")}: ${countOf(plan.waves, "wave")}, in about ${duration(plan.played_seconds)}`,
      isChanged ? `, against ${duration(plan.seconds)} if nothing went wrong.` : ".",
      isIdle && " Speculation has nothing to gain here: a copy helps only a task that a slow node holds up, and needs an idle slot."),
    timeline(plan.lanes, rows, true, plan.files_of_maps),
    element("p.faint", shown.length < plan.slots && `${shown.length} of the slots are drawn. `,
      "This is a model. A task takes its start, and then its plain bytes at that rate. Each free slot takes the longest task left.",
      plan.files.some((file) => file.row_groups) && " In Parquet, those are the bytes of the row groups that it holds.",
      plan.settings["slow-node"] && " The slow node runs at a quarter of the speed."));
}
