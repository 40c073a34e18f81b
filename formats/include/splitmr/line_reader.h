// The line reader: how splits that are cut at any byte still give each line exactly once.
//
// The planner never looks at the data, so a cut usually falls inside a line:
//
//     offset   0123 4567 8901
//     bytes    ab$c def$ g$h$        $ is a line ending
//     split    0    1    2
//
// The rule is that a line belongs to the split that holds the ending *before* it, and the first
// line to the first split. So every reader but the first skips to just past the first ending in
// its range, and every reader goes on past its range to finish its last line:
//
//     split 0 holds the $ at 2         reads "ab", "cdef"
//     split 1 holds the $ at 7         skips "def$", reads "g"
//     split 2 holds the $ at 9 and 11  skips "g$", reads "h"
//
// No reader talks to another. The byte that decides is the last of a line ending (the LF of a
// CRLF), but the first of a custom delimiter.
//
// A delimiter that can overlap itself, such as "||", needs more: in "|||||" a reader that starts in
// the middle cannot tell which pairs are delimiters, and Hadoop repeats records. Here a whole chain
// of overlapping occurrences goes to the split in which the chain starts.
#pragma once

#include <splitmr/input_format.h>

#include <optional>

namespace splitmr {

class LineReader final : public RecordReader {
 public:
  // `options` outlives the reader.
  LineReader(const Chunk& chunk, ReadContext& context, const LineOptions& options);

  bool next(Record& record) override { return next(record, 0); }
  // The same, if the line is known to have at least `from` bytes.
  bool next(Record& record, std::size_t from);
  // Only for the default line endings, with no max_length.
  bool next_block(LineBlock& block) override;

  std::uint64_t offset() const override { return buffer_.offset(); }
  // Where in memory the next line starts.
  const char* position() const { return buffer_.bytes().data(); }
  // What follows the last record, as ChunkBuffer::peek() gives it.
  std::string_view peek(std::size_t count) { return buffer_.peek(count); }

 private:
  struct Ending {
    std::size_t position;  // in the buffer
    std::size_t length;    // 0 at the end of the file
  };

  bool skip_to_own_line();
  bool skip_to_own_delimiter();
  // Looks in the buffer alone, and moves `from` past the bytes that need no second look.
  std::optional<Ending> find_ending(std::size_t& from) const;
  // Consumes the text and its ending, and decides whether the next record is ours.
  void pass(Ending ending);
  bool continues_a_chain(std::string_view text) const;
  void refuse_stray_cr(std::string_view lines);

  std::string_view delimiter_;
  std::uint64_t max_length_;
  std::size_t overlap_;  // how far before an occurrence another may start and overlap it
  bool refuses_stray_cr_;
  bool has_met_lf_ = false;
  bool has_met_lone_cr_ = false;
  ReadContext& context_;
  ChunkBuffer buffer_;
  bool at_end_of_file_ = false;
  bool owns_next_ = true;
  std::uint64_t mark_length_ = 0;  // of a byte order mark before the next record
};

}  // namespace splitmr
