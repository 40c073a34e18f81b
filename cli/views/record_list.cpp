// What each map reads. The real reader says where it starts and stops; a second window over the
// same chunk then fetches the bytes between those places and the chunk's own ends.
#include <fmt/format.h>
#include <splitmr/detail/json.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <optional>

#include "cli/views/views.h"

namespace splitmr::cli {
namespace {

constexpr std::size_t most_shown = 160;  // bytes of one record or boundary

// `head` is the start of a text of `length` bytes.
std::string excerpt(std::string_view head, std::uint64_t length) {
  if (length <= most_shown) return in_quotes(head);
  return in_quotes(whole_characters(head.substr(0, most_shown - 1))) + "...";
}

std::string shown(std::string_view text) {
  const std::string quoted = excerpt(text, text.size());
  return text.size() <= most_shown ? quoted
                                   : fmt::format("{} ({})", quoted, count_of(text.size(), "byte"));
}

// The bytes at a chunk's two ends. For bzip2 they are decompressed bytes.
class Boundaries {
 public:
  Boundaries(const Chunk& chunk, ReadContext& context) : window_(chunk, context) {}

  // "3 bytes: ...", from the chunk's start up to `offset` or the chunk's end; nothing if none.
  std::string before(std::uint64_t offset) { return describe(offset, true); }

  // The same from the chunk's end up to `offset`.
  std::string past_end(std::uint64_t offset) {
    describe(offset, true);
    return describe(offset, false);
  }

 private:
  std::string describe(std::uint64_t offset, bool stops_at_end) {
    // A compressed chunk's end becomes known as it is read.
    const auto limit = [&] { return stops_at_end ? std::min(offset, window_.end()) : offset; };
    std::string head;
    std::uint64_t length = 0;
    while (window_.offset() < limit() && window_.fill_to(1) && window_.offset() < limit()) {
      const std::string_view bytes = window_.bytes().substr(0, limit() - window_.offset());
      head += bytes.substr(0, most_shown - head.size());
      length += bytes.size();
      window_.consume(bytes.size());
    }
    return length == 0 ? "" : count_of(length, "byte") + ": " + excerpt(head, length);
  }

  ChunkBuffer window_;
};

class RecordPrinter {
 public:
  RecordPrinter(const InputFormat& format, const ParquetLayout& layout, ReadContext& context,
                Printer& out)
      : format_(format), layout_(layout), context_(context), out_(out) {}

  void print(std::uint64_t split, std::uint64_t map, const Chunk& chunk) {
    const InputFile& file = *chunk.file;
    out_.print(fmt::format("split {} (map {})  {}  {}\n", split, map, printable(file.path),
                           range_of(chunk)));
    const std::uint64_t overlong_before = context_.skipped.overlong_lines;
    const auto reader = format_.open(chunk, context_);
    const std::uint64_t start = reader->offset();
    Record record;
    bool has_record = reader->next(record);
    const bool owns_any = has_record || context_.skipped.overlong_lines > overlong_before;

    std::optional<Boundaries> ends;
    if (chunk.length < file.size && !file.is_parquet) ends.emplace(chunk, second_context_);
    if (ends && !chunk.is_first) note("skips ", ends->before(owns_any ? start : unlimited));
    if (const std::optional<RowGroups> groups = layout_.of(file)) {
      note_row_groups(*groups, chunk);
    } else if (!owns_any) {
      note("", "owns no record");
    }

    // Only the first chunk of a bzip2 file knows how much text lies before it.
    const bool knows_offsets = file.codec == Codec::none || chunk.is_first;
    for (; has_record; has_record = reader->next(record)) {
      out_.print(fmt::format("{:>12}  {}{}\n", knows_offsets ? std::to_string(record.offset) : "?",
                             format_.has_keys() ? shown(record.key) + " -> " : "",
                             shown(record.text)));
    }
    if (const std::uint64_t overlong = context_.skipped.overlong_lines - overlong_before;
        overlong > 0) {
      note("drops ", count_of(overlong, "line") + " for line.maxlength");
    }
    if (ends && owns_any) note("reads past its end ", ends->past_end(reader->offset()));
  }

 private:
  std::string range_of(const Chunk& chunk) const {
    const InputFile& file = *chunk.file;
    if (!format_.can_split(file))
      return fmt::format("all of it: {} cannot be split", why_whole(file));
    return fmt::format("bytes [{}, {}){}", chunk.start, chunk.end(),
                       file.codec == Codec::bzip2 ? ": the bzip2 blocks that start there" : "");
  }

  void note_row_groups(const RowGroups& groups, const Chunk& chunk) {
    const RowGroups::Held held = groups.held_by(chunk);
    if (held.count == 0) note("holds ", "no row group: no midpoint lies in these bytes");
    for (std::uint64_t i = held.first; i < held.first + held.count; ++i) {
      const RowGroup group = groups[i];
      note("holds ",
           fmt::format("row group {}: bytes [{}, {}), midpoint {}, {}", i, group.start,
                       group.start + group.length, group.midpoint(), count_of(group.rows, "row")));
    }
  }

  void note(std::string_view verb, std::string_view what) {
    if (!what.empty()) out_.print(fmt::format("  {}{}\n", verb, what));
  }

  const InputFormat& format_;
  const ParquetLayout& layout_;
  ReadContext& context_;
  ReadContext second_context_;
  Printer& out_;
};

}  // namespace

void print_records(const JobPlan& job, ReadContext& context, Printer& out) {
  const MapNumbers numbers(job.splits);
  ParquetLayout layout;
  layout.read_footers(job.splits);  // If one cannot be read, its reader fails with the cause.
  RecordPrinter printer(*job.format, layout, context, out);
  for (std::uint64_t index = 0; index < job.splits.maps(); ++index) {
    if (index > 0) out.print("\n");
    for (const Chunk& chunk : job.splits.split(index).chunks)
      printer.print(index, numbers.of_split(index), chunk);
  }
}

void print_records_json(const JobPlan& job, ReadContext& context, Printer& out) {
  const MapNumbers numbers(job.splits);
  JsonWriter json([&](std::string_view text) { out.print(text); });
  for (std::uint64_t index = 0; index < job.splits.maps(); ++index) {
    for (const Chunk& chunk : job.splits.split(index).chunks) {
      const auto reader = job.format->open(chunk, context);
      for (Record record; reader->next(record);) {
        json.object().number("split", index).number("map", numbers.of_split(index));
        if (job.format->has_keys()) {
          json.text("key", record.key);
        } else {
          json.number("key", record.offset);
        }
        json.text("value", record.text).end();
      }
    }
  }
}

}  // namespace splitmr::cli
