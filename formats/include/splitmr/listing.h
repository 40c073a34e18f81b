// Filter and list: from INPUT arguments to files, by the rules of Hadoop's FileInputFormat.
#pragma once

#include <splitmr/codec.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr {

struct InputFile {
  std::string path;  // as reached from its INPUT; "-" is standard input
  std::uint64_t size = 0;
  Codec codec = Codec::none;
  std::string encoding;  // what it is decoded from; empty if its bytes pass through
  bool is_pipe = false;  // it can be read once only, and its size is unknown

  // False for a compressed file, whose byte order mark has not been looked for.
  bool encoding_is_known = true;
  std::uint64_t decompressor_memory = 0;
  // To notice a file that is replaced during the job. Both are 0 for a file that is not here.
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  // "snappy": a codec that Hadoop has and splitmr lacks. Only a file that is not here has one.
  std::string_view foreign_codec;

  // Whether its bytes are its text, and lie still on a disk.
  bool is_plain() const { return !is_pipe && encoding.empty() && codec == Codec::none; }

  // Whether reading can start in the middle.
  bool is_seekable() const {
    return !is_pipe && encoding.empty() && foreign_codec.empty() &&
           (codec == Codec::none || codec == Codec::bzip2);
  }
};

// What keeps a file whole, if its format cannot split it: "a pipe", "gzip" or "UTF-16LE text".
std::string why_whole(const InputFile& file);

struct SkippedFile {
  std::string path;
  std::string reason;  // one of a few fixed phrases, so that skipped files can be grouped by it
};

struct Listing {
  std::vector<InputFile> files;
  std::vector<SkippedFile> skipped;
};

struct ListingOptions {
  bool recursive = false;
  bool ignore_subfolders = false;
  std::vector<std::string> include;  // globs; if there are any, a file's name must match one
  std::vector<std::string> exclude;  // globs, on the names of files and folders
  std::string encoding;              // of files with no byte order mark; empty for UTF-8 or bytes
  bool is_text = true;               // if not, a byte order mark is data
};

// Each input is a path that exists as written, "-", or a comma list of globs. Throws if one matches
// nothing, or if a file cannot be read.
Listing list_inputs(const std::vector<std::string>& inputs, const ListingOptions& options);

}  // namespace splitmr
