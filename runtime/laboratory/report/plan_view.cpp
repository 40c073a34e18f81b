#include "laboratory/report/plan_view.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <numeric>

#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

// "1.033 splits". Only an exact multiple is shown as a whole number, and a size just past the slop
// gets the digits that tell it from 1.100.
std::string in_splits(std::uint64_t bytes, std::uint64_t size) {
  if (bytes % size == 0) return count_of(bytes / size, "split");
  const double fraction = static_cast<double>(bytes % size) / static_cast<double>(size);
  int digits = 3;
  double scale = 1000;
  for (; digits < 15 && fraction > 0.1 && fraction * scale <= scale / 10 + 0.5; ++digits)
    scale *= 10;
  return fmt::format("{}.{:0{}.0f} splits", with_commas(bytes / size),
                     std::clamp(scale * fraction, 1.0, scale - 1), digits);
}

std::string kind_of(const InputFile& file, std::uint64_t chunks, const JobPlan& job) {
  if (file.is_pipe) return "a pipe cannot be split";
  if (file.archive) return "a member of an archive cannot be split";
  if (job.splits.options().no_split) return "kept whole by --no-split";
  if (file.size == 0) return "empty";
  if (!job.format->can_split(file)) {
    return why_whole(file) + " cannot be split" +
           (file.is_seekable() ? fmt::format(" by the {} format", job.format->name()) : "");
  }
  if (chunks > 1) return "cut";
  if (job.format->cutting() != Cutting::by_size) return "not cut";
  return file.size <= job.splits.split_size(file) ? "no larger than a split"
                                                  : "within the 1.1 slop";
}

void describe(FileCuts& cuts, const JobPlan& job) {
  const InputFile& file = *cuts.file;
  const std::uint64_t size = job.splits.split_size(file);
  const std::string bytes = count_of(file.size, "byte");
  cuts.kind = kind_of(file, cuts.chunks, job);
  cuts.is_whole = job.splits.options().no_split || !job.format->can_split(file);
  if (file.is_pipe) {
    cuts.detail = "size unknown: " + cuts.kind;
  } else if (file.archive || (file.size == 0 && !job.splits.options().no_split)) {
    cuts.detail = cuts.kind;
  } else if (cuts.is_whole) {
    cuts.detail = job.splits.options().no_split ? bytes : bytes + ", and " + cuts.kind;
  } else if (job.format->cutting() != Cutting::by_size) {
    cuts.detail = bytes;
  } else if (file.size <= size) {
    cuts.detail = bytes + ", " + cuts.kind;
  } else {
    cuts.detail = bytes + " = " + in_splits(file.size, size) +
                  (file.codec == Codec::bzip2 ? " of bzip2" : "");
    if (job.splits.options().planner == Planner::spark) return;
    if (cuts.chunks == 2 && file.size - size < size / 2) cuts.detail += ", past the 1.1 slop";
    const std::uint64_t last = file.size - (cuts.chunks - 1) * size;
    cuts.slop = std::max(last, size) - size;
    if (cuts.slop > 0)
      cuts.detail += cuts.chunks == 1 ? ", within the 1.1 slop" : ", the last within the 1.1 slop";
  }
}

void describe_row_groups(FileCuts& cuts, const Plan& plan, const ParquetLayout& layout) {
  const std::optional<RowGroups> groups = cuts.row_groups = layout.of(*cuts.file);
  if (!groups) return;
  cuts.row_group_detail =
      count_of(groups->count(), groups->are_assumed() ? "assumed row group" : "row group");
  if (groups->count() > 0)
    cuts.row_group_detail +=
        (groups->count() > 1 ? " of up to " : " of ") + byte_size(groups->largest());
  for (FileCuts::Piece& piece : cuts.pieces)
    piece.is_empty = layout.is_empty(plan.split(piece.split).chunks);
}

// It lists none if they are more than `most`.
void add_row_groups(JsonWriter& json, const RowGroups& groups, const std::string& detail,
                    std::uint64_t most) {
  json.object("row_groups").text("detail", detail).number("count", groups.count()).array("list");
  for (std::uint64_t i = 0; groups.count() <= most && i < groups.count(); ++i) {
    const RowGroup group = groups[i];
    json.object().number("start", group.start).number("length", group.length);
    json.number("midpoint", group.midpoint());
    if (!groups.are_assumed()) json.number("rows", group.rows);
    json.end();
  }
  json.end().end();
}

}  // namespace

PlanView::PlanView(const JobPlan& job, const ParquetLayout& layout, std::size_t most_files,
                   std::uint64_t most_pieces) {
  const Plan& plan = job.splits;
  const std::vector<InputFile>& all = plan.files();
  const bool packs =
      job.format->cutting() == Cutting::by_packing || plan.options().planner == Planner::spark;
  unit = packs ? "chunk" : "map";
  const auto for_each_chunk = [&](const auto& visit) {
    for (const Plan::Series& series : plan.series()) {
      for (const Chunk& chunk : plan.chunks(series)) visit(chunk.file - all.data(), series, chunk);
    }
  };

  std::vector<std::uint64_t> chunks(all.size());
  for_each_chunk([&](std::size_t file, const Plan::Series& series, const Chunk&) {
    chunks[file] += series.count;
  });
  for (std::size_t i = 0; i < all.size(); ++i) {
    Tally& tally = by_kind[kind_of(all[i], chunks[i], job)];
    tally = {tally.files + 1, tally.bytes + all[i].size, tally.chunks + chunks[i]};
  }

  std::vector<std::size_t> shown(all.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (shown.size() > most_files) {
    std::ranges::stable_sort(shown, std::greater<>(), [&](std::size_t i) { return all[i].size; });
    shown.resize(most_files);
  }
  std::map<std::size_t, std::vector<FileCuts::Piece>> pieces;
  for (const std::size_t i : shown) {
    if (chunks[i] <= most_pieces) pieces[i];
  }
  for_each_chunk([&](std::size_t file, const Plan::Series& series, const Chunk& chunk) {
    const auto found = pieces.find(file);
    for (std::uint64_t i = 0; found != pieces.end() && i < series.count; ++i)
      found->second.push_back(
          {series.first_split + i, chunk.start + i * chunk.length, chunk.length});
  });
  for (const std::size_t i : shown) {
    std::ranges::stable_sort(pieces[i], {}, &FileCuts::Piece::start);
    describe(files.emplace_back(FileCuts{&all[i], chunks[i], std::move(pieces[i])}), job);
    describe_row_groups(files.back(), plan, layout);
  }
}

void add_plan(JsonWriter& json, const JobPlan& job, const ParquetLayout& layout,
              std::size_t most_files) {
  constexpr std::uint64_t most_pieces = 128;  // More would be thinner than their lines.
  const PlanView view(job, layout, most_files, most_pieces);
  const MapNumbers numbers(job.splits);
  const SplitRule rule = split_rule(job);
  json.number("maps", job.splits.maps()).number("split_size", job.splits.split_size());
  json.number("empty_maps", layout.empty_maps(job.splits));
  json.text("why_empty", layout.describe_empty_maps(job.splits));
  json.text("rule", rule.formula)
      .text("verdict", rule.verdict)
      .text("unit", view.unit)
      .array("kinds");
  for (const auto& [kind, tally] : view.by_kind) {
    json.object().text("kind", kind).number("files", tally.files).number("bytes", tally.bytes);
    json.number("chunks", tally.chunks).end();
  }
  json.end().array("files");
  for (const FileCuts& cuts : view.files) {
    // A later step reads a temporary folder, which is gone by the time anyone looks.
    const std::string_view path = cuts.file->path;
    json.object()
        .text("path", input_name(job.index > 0 ? last_name(path) : path))
        .number("index", cuts.file - job.splits.files().data())
        .number("size", cuts.file->size)
        .text("detail", cuts.detail)
        .flag("is_whole", cuts.is_whole)
        .number("slop", cuts.slop)
        .number("splits", cuts.chunks)
        .array("cuts");
    for (const auto& [split, start, length, is_empty] : cuts.pieces) {
      json.object().number("split", split).number("map", numbers.of_split(split));
      json.number("start", start).number("length", length);
      if (cuts.row_groups) {
        json.number("row_groups", cuts.row_groups->held_by({cuts.file, start, length}).count);
        json.flag("is_empty", is_empty);
      }
      json.end();
    }
    json.end();
    if (cuts.row_groups) add_row_groups(json, *cuts.row_groups, cuts.row_group_detail, most_pieces);
    json.end();
  }
  json.end();
}

}  // namespace splitmr
