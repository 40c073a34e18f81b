// What the reports and the live page are made of. Users' text enters the page only as text nodes.

// element("p.faint", "some text", anotherElement). Children may be arrays, or false for nothing.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function section(id, title, ...children) {
  return Object.assign(element("section", element("h2", title), children), { id });
}

const withCommas = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 }).format;
// With every digit, however small or large.
const inFull = (number) => (/e/.test(number) ? `${number}` : number.toLocaleString("en-US", { maximumFractionDigits: 20 }));
const countOf = (number, noun) => `${withCommas(number)} ${noun}${number === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);
const percent = (part, whole) => `${whole > 0 ? (100 * part) / whole : 0}%`;

function byteSize(bytes) {
  if (bytes < 1024) return countOf(bytes, "byte");
  const power = Math.floor(Math.log2(bytes) / 10);
  return `${Number((bytes / 1024 ** power).toPrecision(4))} ${" KMGTPE"[power]}iB`;
}

function duration(seconds) {
  const units = [[2 * 86400, 86400, "days"], [7200, 3600, "h"], [120, 60, "min"], [1, 1, "s"], [0, 0.001, "ms"]];
  const [, size, unit] = units.find(([from]) => seconds >= from);
  const amount = seconds / size;
  return `${Number(amount.toPrecision(3))} ${unit}`;
}

// A phone cannot hover, so a detail shows at the foot of the window when it is touched or has the focus.
function withDetail(node, detail) {
  node.dataset.detail = node.ariaLabel = detail;
  if (node.localName !== "button") node.role = "img";
  node.tabIndex = -1;
  return node;
}

for (const kind of ["pointerover", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    const foot = document.getElementById("detail");
    foot.textContent = target.closest("[data-detail]")?.dataset.detail ?? "";
    foot.hidden = !foot.textContent;
  });
}

// Tab goes from one track to the next, and the arrows go along it.
const detailsIn = (node) => [...node.children].filter((child) => child.dataset.detail);

function track(kind, ...blocks) {
  const node = element(kind, blocks);
  detailsIn(node)[0]?.setAttribute("tabindex", 0);
  return node;
}

document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || !event.target.dataset.detail) return;
  const all = detailsIn(event.target.parentNode);
  all[all.indexOf(event.target) + step]?.focus();
  event.preventDefault();
});

// Covers [start, start + length) of a track that is `whole` long.
function block(kind, start, length, whole, name) {
  const node = element(`div.block.${kind}`, name && element("span.name", name));
  node.style.left = `min(${percent(start, whole)}, 100% - 2px)`;
  node.style.width = percent(length, whole);
  return node;
}

function row(label, middle, figure) {
  return element("div.row", element("span", label), middle, element("span.figure", figure));
}

// One bar for each [label, number, remark], from zero. Beside it are the number in words, and any remark.
function bars(kind, items, inWords, most = largest(items.map(([, number]) => number))) {
  return element("div.rows", items.map(([label, number, remark]) =>
    row(label, element("div.track", number > 0 && block(kind, 0, number, most)), [inWords(number), remark && `, ${remark}`])));
}

// `columns` maps each heading to the kind of its cells.
function table(kind, columns, rows) {
  const [headings, kinds] = [Object.keys(columns), Object.values(columns)];
  const cells = (tag, texts) => element("tr", texts.map((text, i) => {
    const cell = element(tag + kinds[i], text);
    cell.dataset.heading = headings[i];
    return cell;
  }));
  return element("div.scrolls", element(kind, cells("th", headings), rows.map((texts) => cells("td", texts))));
}

function header(title, facts) {
  return element("header", element("h1", title), element("div.facts",
    facts.map(([figure, name]) => element("div", element("b", figure), " ", element("span.faint", name)))));
}

const countFact = (number, noun) => [withCommas(number), number === 1 ? noun : `${noun}s`];
const inputFact = (report) => [byteSize(report.input_bytes), `in ${countOf(report.file_count, "file")}`];
