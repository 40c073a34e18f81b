// Decoding text through iconv, after a look at its first bytes for a byte order mark.
#include "codecs/encoding.h"

#include <fmt/format.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <unicode/ucnv.h>

#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "codecs/signatures.h"

// The C library's iconv. Where GNU libiconv is installed, as in a conda environment, <iconv.h>
// renames these to that library's, which knows fewer encodings and reports bad input differently.
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* converter, char** in, std::size_t* in_left, char** out,
                  std::size_t* out_left);
int iconv_close(void* converter);
}

namespace splitmr {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr std::size_t longest_mark = 4;

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Converter open_converter(const std::string& encoding) {
  const auto open = [](const char* name) {
    void* converter = iconv_open("UTF-8", name);
    return Converter(reinterpret_cast<std::intptr_t>(converter) == -1 ? nullptr : converter,
                     iconv_close);
  };
  if (Converter converter = open(encoding.c_str())) return converter;
  // ICU knows the standard name for spellings that iconv does not take, such as latin-1 or utf_8.
  UErrorCode unused = U_ZERO_ERROR;
  const char* standard = ucnv_getStandardName(encoding.c_str(), "IANA", &unused);
  if (Converter converter = open(standard != nullptr ? standard : encoding.c_str()))
    return converter;
  if (errno != EINVAL) throw_system_error("load the encoding", encoding);
  throw UsageError(
      fmt::format("{} is not a known encoding. `iconv -l` lists their names, such as latin1.",
                  in_quotes(encoding)));
}

// Turns `bytes` into UTF-8.
class Decoder final : public Source {
 public:
  Decoder(std::unique_ptr<Source> bytes, std::string encoding, std::string path)
      : bytes_(std::move(bytes)),
        encoding_(std::move(encoding)),
        path_(std::move(path)),
        converter_(open_converter(encoding_)) {}

  std::size_t read(std::span<char> into) override {
    while (text_.empty() && !ended_) decode_more();
    const std::size_t count = text_.copy(into.data(), into.size());
    text_.remove_prefix(count);
    return count;
  }

 private:
  void decode_more() {
    const std::size_t fresh =
        held_ < input_.size() ? bytes_->read(std::span(input_).subspan(held_)) : 0;
    held_ += fresh;
    ended_ = held_ == 0;

    char* in = input_.data();
    char* out = output_.data();
    std::size_t out_left = output_.size();
    // Without input, iconv gives up a letter that it kept back in case an accent followed.
    const std::size_t result =
        iconv(converter_.get(), ended_ ? nullptr : &in, &held_, &out, &out_left);
    const int error = result == static_cast<std::size_t>(-1) ? errno : 0;
    offset_ += in - input_.data();
    if (error == EILSEQ) fail("is not valid");
    if (error == EINVAL && fresh == 0 && in == input_.data()) fail("is cut off");
    std::memmove(input_.data(), in, held_);

    text_ = {output_.data(), out};
    if (!text_.empty() && std::exchange(at_start_, false) && text_.starts_with(utf8_mark)) {
      text_.remove_prefix(utf8_mark.size());
    }
  }

  [[noreturn]] void fail(std::string_view fault) const {
    throw Error::shareable(fmt::format(
        "cannot decode {} as {}: the character at byte {} {}. Repair the file, or, if it has no "
        "byte order mark, name its true encoding with --encoding.",
        printable(path_), printable(encoding_), with_commas(offset_), fault));
  }

  std::unique_ptr<Source> bytes_;
  std::string encoding_;
  std::string path_;
  Converter converter_;
  std::vector<char> input_ = std::vector<char>(32 << 10);
  std::vector<char> output_ = std::vector<char>(96 << 10);
  std::size_t held_ = 0;      // The bytes of input_ that are not yet decoded.
  std::uint64_t offset_ = 0;  // Where they lie in the stream.
  std::string_view text_;     // The part of output_ that read() has yet to give.
  bool at_start_ = true;
  bool ended_ = false;
};

}  // namespace

std::string_view encoding_of_mark(std::string_view head) {
  if (head.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";  // Before UTF-16LE's, its prefix.
  if (head.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (head.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (head.starts_with("\xFE\xFF")) return "UTF-16BE";
  return {};
}

void check_encoding(const std::string& encoding) { open_converter(encoding); }

std::string encoding_to_decode(const std::string& encoding) {
  return ucnv_compareNames(encoding.c_str(), "UTF-8") == 0 ? "" : encoding;
}

std::unique_ptr<Source> decode_text(std::unique_ptr<Source> bytes, const std::string& encoding,
                                    const std::string& path) {
  auto peeked = std::make_unique<Peeked>(std::move(bytes), longest_mark);
  const std::string_view marked = encoding_of_mark(peeked->head());
  const std::string name(marked.empty() ? encoding : marked);
  if (name.empty() || peeked->head().starts_with(utf8_mark)) return peeked;
  return std::make_unique<Decoder>(std::move(peeked), name, path);
}

}  // namespace splitmr
