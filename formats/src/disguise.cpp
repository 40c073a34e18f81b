#include "disguise.h"

namespace splitmr {

std::string_view disguise_of(std::string_view head) {
  using namespace std::literals;
  if (head.starts_with("\x1F\x8B\x08")) return "looks like gzip: unpack it, or name it .gz";
  if (head.starts_with("BZh") && head.find("1AY&SY") == 4)
    return "looks like bzip2: unpack it, or name it .bz2";
  if (head.starts_with("\xFD\x37zXZ\0"sv)) return "looks like xz: unpack it, or name it .xz";
  if (head.starts_with("\x28\xB5\x2F\xFD")) return "looks like zstd: unpack it, or name it .zst";
  if (head.starts_with("PK\x03\x04") || (head.size() >= 262 && head.substr(257, 5) == "ustar")) {
    return "looks like a zip or tar archive: unpack it";
  }
  // Two characters in a row that each have one zero byte, in the same place.
  if (head.size() >= 6 && (head[0] == 0) != (head[1] == 0) && (head[0] == 0) == (head[2] == 0) &&
      (head[1] == 0) == (head[3] == 0)) {
    return "looks like UTF-16 with no byte order mark: add --encoding UTF-16LE or UTF-16BE";
  }
  return "";
}

}  // namespace splitmr
