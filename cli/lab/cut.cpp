// The bytes around one cut, and which map gets them. The real reader says where records start.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>

#include "cli/lab/bench.h"

namespace splitmr::cli {
namespace {

constexpr std::uint64_t context_bytes = 120;
constexpr std::uint64_t most_shown = 600;

struct MapChunk {
  Chunk chunk;
  std::uint64_t map = 0;
};

// The chunk of `file` that holds this byte, or else the last.
MapChunk chunk_at(const Plan& plan, const InputFile& file, std::uint64_t offset) {
  offset = std::min(offset, file.size - 1);
  for (const Plan::Series& series : plan.series()) {
    for (const Chunk& chunk : plan.chunks(series)) {
      if (chunk.file != &file || offset < chunk.start ||
          offset - chunk.start >= series.count * chunk.length)
        continue;
      const std::uint64_t nth = (offset - chunk.start) / chunk.length;
      return {{&file, chunk.start + nth * chunk.length, chunk.length},
              MapNumbers(plan).of_split(series.first_split + nth)};
    }
  }
  throw UsageError("no split holds that byte.");
}

// Line ends and tabs stay as they are, for the page to draw. Other unsafe bytes become escapes.
std::string visible(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, bytes.find_first_of("\r\n\t\"\\"));
    const std::string quoted = in_quotes(piece);
    text.append(quoted, 1, quoted.size() - 2).append(bytes.substr(piece.size(), 1));
    bytes.remove_prefix(std::min(piece.size() + 1, bytes.size()));
  }
  return text;
}

// Takes the bytes up to `end`, and returns the first few of them.
std::string take(ChunkBuffer& buffer, std::uint64_t end, std::uint64_t most) {
  std::string text;
  while (buffer.offset() < end && buffer.fill_to(1)) {
    const std::string_view bytes = buffer.bytes().substr(0, end - buffer.offset());
    text += bytes.substr(0, most - text.size());
    buffer.consume(bytes.size());
  }
  return text;
}

struct Extent {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

// The last record that starts at or before `cut`, with its line ending. It is empty if there is
// none.
Extent record_before(const InputFormat& format, const InputFile& file, std::uint64_t cut) {
  ReadContext context;
  for (std::uint64_t back = 4096;; back *= 16) {
    const Chunk before{&file, cut - std::min(cut, back), std::min(cut, back)};
    const std::unique_ptr<RecordReader> reader = format.open(before, context);
    Extent last;
    for (Record record; reader->next(record);) last = {record.offset, reader->offset()};
    if (last.end > 0 || before.start == 0) return last;
  }
}

// The map that owns the first record after `cut`, or the last one before it; or nothing if there is
// no such record. A chunk may own none, so this looks for the nearest whose reader gives one.
std::optional<std::uint64_t> nearest_owner(const JobPlan& job, const InputFile& file,
                                           std::uint64_t cut, bool is_after) {
  const auto chunk_at_distance = [&](std::uint64_t distance) {
    return chunk_at(job.splits, file, is_after ? cut + distance : cut - 1 - distance);
  };
  ReadContext context;
  const auto has_record_within = [&](std::uint64_t distance) {
    const Chunk far = chunk_at_distance(distance).chunk;
    const Chunk between =
        is_after ? Chunk{&file, cut, far.end() - cut} : Chunk{&file, far.start, cut - far.start};
    Record record;
    return job.format->open(between, context)->next(record);
  };
  const std::uint64_t farthest = (is_after ? file.size - cut : cut) - 1;
  const std::uint64_t step = chunk_at_distance(0).chunk.length;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (; !has_record_within(high); high = std::min(2 * high + step, farthest)) {
    if (high == farthest) return std::nullopt;
    low = high + 1;
  }
  while (chunk_at_distance(low).chunk.start != chunk_at_distance(high).chunk.start) {
    const std::uint64_t middle = low + (high - low) / 2;
    has_record_within(middle) ? high = middle : low = middle + 1;
  }
  return chunk_at_distance(high).map;
}

// What a cut in a Parquet file does to its row groups.
std::string describe_parquet_cut(const Plan& plan, const ParquetLayout& layout,
                                 const InputFile& file, std::uint64_t cut) {
  const std::optional<RowGroups> groups = layout.of(file);
  if (!groups) return "The row groups of this Parquet file are unknown.";
  // Only the two whose midpoints are next to the cut can lie across it.
  const std::uint64_t next = groups->before(cut);
  for (std::uint64_t i = next > 0 ? next - 1 : 0; i <= next && i < groups->count(); ++i) {
    const RowGroup group = (*groups)[i];
    if (cut <= group.start || cut >= group.start + group.length) continue;
    return fmt::format(
        "The cut falls inside row group {}, which has bytes {} to {}. Map {} reads all of it, "
        "since it holds the midpoint, byte {}.",
        with_commas(i), with_commas(group.start), with_commas(group.start + group.length),
        chunk_at(plan, file, group.midpoint()).map, with_commas(group.midpoint()));
  }
  return "No row group lies across this cut.";
}

}  // namespace

void show_cut(const JobPlan& job, const ParquetLayout& layout, std::size_t index,
              std::uint64_t offset, bool has_bytes, JsonWriter& json) {
  const Plan& plan = job.splits;
  if (index >= plan.files().size() || plan.files()[index].size == 0)
    throw UsageError("there is no such file to cut.");
  const InputFile& file = plan.files()[index];
  const Chunk near = chunk_at(plan, file, offset).chunk;
  const bool takes_start =
      near.end() == file.size || (near.start > 0 && offset - near.start <= near.length / 2);
  const std::uint64_t cut = takes_start ? near.start : near.end();
  if (cut == 0) throw UsageError("at these settings, that file is not cut.");

  const MapChunk left = chunk_at(plan, file, cut - 1);
  const MapChunk right = chunk_at(plan, file, cut);
  json.text("path", printable(file.path))
      .number("offset", cut)
      .number("left", left.map)
      .number("right", right.map);
  json.number("previous", left.chunk.start)
      .number("next", right.chunk.end() < file.size ? right.chunk.end() : 0);
  if (file.is_parquet) json.text("parquet", describe_parquet_cut(plan, layout, file, cut));
  if (!has_bytes || file.is_parquet) return;

  // A reader of all the rest starts at the first record that a later map owns.
  ReadContext context;
  const Chunk rest{&file, cut, file.size - cut};
  const std::uint64_t first = job.format->open(rest, context)->offset();
  json.flag("is_compressed", !file.is_plain());
  if (file.is_plain()) {
    const Extent record = record_before(*job.format, file, cut);
    json.flag("is_in_record", cut < record.end);
    const std::uint64_t from = cut - std::min(cut, context_bytes);
    const Chunk before{&file, from, cut - from};
    ChunkBuffer buffer(before, context);
    const std::string earlier = take(buffer, cut < record.end ? record.start : cut, context_bytes);
    json.text("earlier", visible(whole_characters(earlier)))
        .text("begun", visible(take(buffer, cut, context_bytes)));
    json.flag("starts_file", from == 0);
  }
  ChunkBuffer buffer(rest, context);
  const std::uint64_t start = buffer.offset();
  json.text("skipped", visible(take(buffer, first, most_shown)))
      .number("skipped_bytes", buffer.offset() - start);
  json.flag("is_abridged", buffer.offset() - start > most_shown);
  if (const auto owner = nearest_owner(job, file, cut, false)) json.number("owner", *owner);
  if (const auto owner = nearest_owner(job, file, cut, true)) json.number("next_owner", *owner);
  json.text("later", visible(whole_characters(take(buffer, first + context_bytes, context_bytes))));
  json.flag("ends_file", !buffer.fill_to(1));
}

}  // namespace splitmr::cli
