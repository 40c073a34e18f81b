#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/line_reader.h>
#include <splitmr/lines.h>
#include <splitmr/printable.h>

#include <algorithm>

namespace splitmr {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::size_t self_overlap(std::string_view delimiter) {
  for (std::size_t length = 1; length < delimiter.size(); ++length) {
    if (delimiter.ends_with(delimiter.substr(0, length))) return delimiter.size() - 1;
  }
  return 0;
}

// A reader must see any occurrence that overlaps its first. Near the start of a file it must also
// see a byte order mark, whose bytes are no delimiter.
std::size_t look_back(const Chunk& chunk, std::string_view delimiter) {
  const bool may_start_in_mark = !delimiter.empty() && chunk.file->is_plain();
  return self_overlap(delimiter) + (may_start_in_mark ? utf8_byte_order_mark.size() - 1 : 0);
}

}  // namespace

LineReader::LineReader(const Chunk& chunk, ReadContext& context, const LineOptions& options)
    : delimiter_(options.delimiter),
      max_length_(options.max_length),
      overlap_(self_overlap(delimiter_)),
      refuses_stray_cr_(options.refuses_stray_cr && delimiter_.empty()),
      context_(context),
      buffer_(chunk, context, {.look_back = look_back(chunk, delimiter_)}) {
  if (chunk.is_first) {
    mark_length_ = buffer_.skip_byte_order_mark();
  } else {
    owns_next_ = delimiter_.empty() ? skip_to_own_line() : skip_to_own_delimiter();
  }
  owns_next_ = owns_next_ && buffer_.offset() < buffer_.planned_end();
}

// Both skips give up at the chunk's end, so that many splits inside one long line cost little.
bool LineReader::skip_to_own_line() {
  while (buffer_.offset() < buffer_.end() && !at_end_of_file_) {
    at_end_of_file_ = !buffer_.fill();
    std::size_t from = 0;
    if (const auto ending = find_ending(from)) {
      pass(*ending);
      return owns_next_;
    }
    buffer_.consume(from);
  }
  return false;
}

bool LineReader::skip_to_own_delimiter() {
  if (buffer_.offset() == 0) buffer_.skip_byte_order_mark();
  std::uint64_t chain_end = 0;  // where the latest occurrence ends
  while (buffer_.offset() < buffer_.end() && buffer_.fill_to(delimiter_.size())) {
    const std::size_t position = buffer_.bytes().find(delimiter_);
    if (position == npos) {
      buffer_.consume(buffer_.bytes().size() - delimiter_.size() + 1);
      continue;
    }
    const std::uint64_t start = buffer_.offset() + position;
    if (start >= std::max(buffer_.begin(), chain_end)) {
      buffer_.consume(position + delimiter_.size());
      return start < buffer_.end();
    }
    chain_end = start + delimiter_.size();
    buffer_.consume(position + 1);
  }
  return false;
}

std::optional<LineReader::Ending> LineReader::find_ending(std::size_t& from) const {
  const std::string_view bytes = buffer_.bytes();
  if (!delimiter_.empty()) {
    const std::size_t position = bytes.find(delimiter_, from);
    if (position != npos) return Ending{position, delimiter_.size()};
    from = bytes.size() - std::min(bytes.size(), delimiter_.size() - 1);
  } else if (from < bytes.size() && bytes[from] == '\n') {
    // No search is needed where the caller has already found the end of the line.
    return Ending{from, 1};
  } else if (const std::size_t position = find_line_end(bytes, from); position == npos) {
    from = std::max(from, bytes.size());
  } else if (bytes[position] == '\n') {
    return Ending{position, 1};
  } else if (position + 1 < bytes.size() || at_end_of_file_) {
    return Ending{position, bytes.substr(position + 1).starts_with('\n') ? 2U : 1U};
  } else {
    from = position;  // An LF may yet follow this CR.
  }
  return at_end_of_file_ ? std::optional(Ending{bytes.size(), 0}) : std::nullopt;
}

// If a file has both kinds of ending, some line has one before it and the other after. That line's
// reader passes both, so readers need not talk, wherever the cuts fall.
void LineReader::refuse_stray_cr(std::string_view lines) {
  has_met_lf_ = has_met_lf_ || lines.find('\n') != npos;
  for (std::size_t cr = 0; !has_met_lone_cr_ && (cr = lines.find('\r', cr)) != npos;) {
    has_met_lone_cr_ = !lines.substr(++cr).starts_with('\n');
  }
  if (!has_met_lf_ || !has_met_lone_cr_) return;
  const std::string& path = buffer_.file().path;
  throw Error::shareable(fmt::format(
      "{} has lines that end in LF, and also a CR on its own, which would cut a line in two. Add "
      "--delimiter '\\n' to keep such lines whole; it works with the text and combine formats.",
      input_name(path)));
}

void LineReader::pass(Ending ending) {
  if (refuses_stray_cr_)
    refuse_stray_cr(buffer_.bytes().substr(0, ending.position + ending.length));
  const std::uint64_t start = buffer_.offset() + ending.position;
  const std::uint64_t deciding_byte = delimiter_.empty() ? start + ending.length - 1 : start;
  owns_next_ = ending.length > 0 && start + ending.length < buffer_.planned_end() &&
               (deciding_byte < buffer_.end() ||
                continues_a_chain(buffer_.bytes().substr(0, ending.position)));
  buffer_.consume(ending.position + ending.length);
}

// Whether the delimiter after `text` overlaps an occurrence that starts in the delimiter before.
bool LineReader::continues_a_chain(std::string_view text) const {
  if (text.size() >= overlap_ || buffer_.offset() == mark_length_) return false;
  std::string around(delimiter_.substr(text.size() + 1));
  around.append(text).append(delimiter_.substr(0, overlap_));
  return around.find(delimiter_) != npos;
}

bool LineReader::next(Record& record, std::size_t from) {
  for (; owns_next_; from = 0) {
    // Hadoop gives the first line the key 0, even after a byte order mark.
    const std::uint64_t key = buffer_.offset() == mark_length_ ? 0 : buffer_.offset();
    std::uint64_t dropped = 0;
    std::optional<Ending> ending;
    while (!(ending = find_ending(from))) {
      // A line that will be skipped is not kept.
      if (dropped + from >= max_length_ && from > overlap_) {
        buffer_.consume(from - overlap_);
        dropped += from - overlap_;
        from = overlap_;
      }
      at_end_of_file_ = !buffer_.fill();
    }
    record = {key, buffer_.bytes().substr(0, ending->position), {}};
    const std::uint64_t length = dropped + ending->position + ending->length;
    pass(*ending);
    if (length == 0) break;
    if (length < max_length_) return true;
    ++context_.skipped.overlong_lines;
  }
  return false;
}

bool LineReader::next_block(LineBlock& block) {
  for (std::size_t searched = 0; owns_next_;) {
    const std::string_view bytes = buffer_.bytes();
    // The line after a byte order mark has the offset 0, so it is a block of its own.
    const bool follows_mark = mark_length_ > 0 && buffer_.offset() == mark_length_;
    // The last line that we own is the one that holds this byte.
    const std::uint64_t last =
        follows_mark ? 0
                     : std::clamp(buffer_.end(), buffer_.offset(), buffer_.planned_end() - 1) -
                           buffer_.offset();
    std::size_t from = std::max(std::min<std::uint64_t>(last, bytes.size()), searched);
    std::optional<Ending> ending = find_ending(from);
    if (!ending && searched < bytes.size()) {  // Take the whole lines that there are.
      const std::size_t unsure = bytes.ends_with('\r') ? 1 : 0;
      const std::size_t position =
          bytes.substr(searched, bytes.size() - searched - unsure).find_last_of("\n\r");
      if (position != npos) ending = Ending{searched + position, 1};
      searched = bytes.size() - unsure;
    }
    if (ending) {
      block.text = bytes.substr(0, ending->position + ending->length);
      block.offset = follows_mark ? 0 : buffer_.offset();
      pass(*ending);
      return !block.text.empty();
    }
    at_end_of_file_ = !buffer_.fill();
  }
  return false;
}

}  // namespace splitmr
