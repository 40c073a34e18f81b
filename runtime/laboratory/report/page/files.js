// Files as bars, cut into splits.

// `cutAt(file, offset)` makes what stands at a cut, if that is to be more than a line.
function fileBar(plan, file, scale, { describe = () => "", cutAt } = {}) {
  if (file.cuts.length < file.splits) {
    const bar = block("map.dense", 0, file.size, scale, `${countOf(file.splits, plan.unit)}, too thin to draw`);
    return cutAt ? [bar, cutAt(file, null, scale)] : bar;
  }
  const pieces = file.cuts.filter(({ length }) => length > 0).map(({ split, map, start, length, row_groups: groups, is_empty: isEmpty }) =>
    withDetail(block(`map.cut${file.is_whole ? ".uncut" : ""}${isEmpty ? ".empty" : ""}`, start, length, scale, `map ${map}`),
      `Bytes ${withCommas(start)} to ${withCommas(start + length)}${file.row_groups ? ` hold ${countOf(groups, "row group")}` : ""}; ` +
      `map ${map}${isEmpty ? " is empty" : describe(split)}`));
  const slop = file.slop > 0 && withDetail(block("slop", file.size - file.slop, file.slop, scale),
    `${countOf(file.slop, "byte")} of slop: too few for a split of their own, so the last one takes them`);
  const cuts = cutAt ? file.cuts.filter(({ start }) => start > 0).map(({ start }) => cutAt(file, start, scale)) : [];
  return [cuts, pieces, slop];
}

// A Parquet file's row groups, to the scale of its bar.
function rowGroupBar({ size, row_groups: { count, list, detail } }, scale) {
  const blocks = list.length < count ? block("row-group.dense", 0, size, scale, "too thin to draw")
    : list.map(({ start, length, midpoint, rows }, index) => withDetail(block("row-group.cut", start, length, scale),
      `Row group ${index}: bytes ${withCommas(start)} to ${withCommas(start + length)}, midpoint ${withCommas(midpoint)}` +
      (rows === undefined ? "" : `, ${countOf(rows, "row")}`)));
  return [track("div.track.row-groups", blocks), element("div.faint", detail)];
}

function formula(plan) {
  return [
    plan.rule.split("\n").map((line) => element("p", element("code", line))),
    element("p.verdict", `Here ${plan.verdict}.`),
  ];
}

function fileBars(plan, extras) {
  const scale = largest(plan.files.map(({ size }) => size));
  const hasMore = plan.files.length < plan.file_count;
  const isRenumbered = plan.files.some(({ cuts }) => cuts.some(({ split, map }) => split !== map));
  return [
    hasMore && table("table.stacks.labelled", { "What decided": "", Files: ".figure", Size: ".figure", [plan.unit === "map" ? "Maps" : "Chunks"]: ".figure" },
      plan.kinds.map(({ kind, files, bytes, chunks }) => [kind, withCommas(files), byteSize(bytes), withCommas(chunks)])),
    plan.why_empty && element(plan.empty_maps > 0 ? "p.warning" : "p", plan.why_empty),
    element("p.faint", plan.unit === "map" ? "Each split is the input of one map." : "Chunks that have the same number are one split, the input of one map.",
      plan.files.some(({ slop }) => slop > 0) && " A file's last split may be up to 1.1 times the split size; the hatched end is that slop.",
      plan.files.some(({ is_whole: isWhole, size }) => isWhole && size > 0) && " A grey file cannot be cut.",
      plan.files.some((file) => file.row_groups) && " Under a Parquet file are its row groups, each with a dot at its midpoint.",
      plan.files.some(({ cuts }) => cuts.some((cut) => cut.is_empty)) && " A hollow map is empty.",
      isRenumbered && " Maps are numbered longest split first, as in Hadoop.",
      hasMore && ` These are the ${plan.files.length} largest of ${countOf(plan.file_count, "file")}.`),
    plan.files.map((file) => [
      element("div.file", element("code", file.path), " ", element("span.faint", `${file.detail}: ${countOf(file.splits, plan.unit)}`)),
      file.size > 0 && track("div.track", fileBar(plan, file, scale, extras)),
      file.row_groups && rowGroupBar(file, scale),
    ]),
  ];
}
