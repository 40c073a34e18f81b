#include "codecs/not_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include "files/glob.h"

namespace splitmr {
namespace {

std::string ways_out(const InputFile& input, const NotText::Cure& cure) {
  std::vector<std::string> options;
  if (!cure.encoding.empty())
    options.push_back(fmt::format("--encoding {} if all of the input is such text", cure.encoding));
  if (!input.is_pipe) {
    options.push_back(
        fmt::format("--exclude {} to skip it", shell_word(glob_for(last_name(input.path)))));
  }
  // Under --binary an archive is not opened, so the job would get its headers and not its members.
  // And a suffix still chooses its codec, which is no help if that is what failed.
  if (!input.archive && !cure.is_misnamed)
    options.emplace_back("--binary to read all input as bytes");
  std::string text = fmt::format("Add {}.", fmt::join(options, ", or "));
  if (cure.decompressor.empty()) return text;
  if (input.archive)
    return text + fmt::format(" To read it, extract it, and decompress it with: {} FILE",
                              cure.decompressor);
  return text + fmt::format(" To read its text, pipe that in as the INPUT -, from: {} {}",
                            cure.decompressor, input.is_pipe ? "FILE" : shell_word(input.path));
}

}  // namespace

NotText::NotText(const InputFile& input, const std::string& cause, Cure cure)
    : Error(cause + ". " + ways_out(input, cure),
            input_name(input.path) + " cannot be read as text or as a table."),
      cause_length_(cause.size()) {}

}  // namespace splitmr
