// Teaches RE2 Unicode's \w, \d, \s and \b, which it knows only for ASCII, and keeps its linear
// time. It is slow, and serves only the records that PCRE2 leaves to RE2.
//
// Each character of the text is put in a frame: an edge, a digit for its kind, the character, and
// the edge again. "é 7" becomes
//
//     _0é_ 2  _17_
//
// The edge is `_` for a word character, LF for LF, and otherwise a space, so RE2's own \b and (?m)^
// are right between two frames. Each character of the pattern is made to match one frame, and \w,
// \d and \s to look only at its kind. No edge but the first is followed by a digit, so only an
// empty match can start inside a frame.
#pragma once

#include <string>
#include <string_view>

namespace splitmr {

// Whether a valid pattern holds \w, \d, \s, \b or their capitals.
bool needs_frames(std::string_view source);

std::string framed_pattern(std::string_view source);

// Makes a framed pattern skip whole frames first, so that not even an empty match lies inside one.
std::string from_a_frames_start(const std::string& framed);

class FramedText {
 public:
  // `text` is UTF-8, with stray bytes escaped.
  explicit FramedText(std::string_view text);

  std::string_view frames() const { return frames_; }

  // The offset in frames() of the character at this offset in the text.
  size_t frame_at(size_t offset) const;

  // The part of the text in some of frames(), which must follow those last asked for.
  std::string_view text_in(std::string_view frames);
  void rewind() { text_at_ = frames_at_ = 0; }

 private:
  size_t walk_to(const char* frame);

  std::string_view text_;
  std::string frames_;
  size_t text_at_ = 0;  // One place, in each of the two.
  size_t frames_at_ = 0;
};

}  // namespace splitmr
