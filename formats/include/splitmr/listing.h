// Filter and list: from INPUT arguments to files, by the rules of Hadoop's FileInputFormat.
#pragma once

#include <splitmr/codec.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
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

  bool is_binary = false;       // its first bytes choose no codec or encoding, and are not refused
  bool is_cut_at_nuls = false;  // so NULs among them do not suggest UTF-16
  bool lacks_suffix = false;    // its signature chose its codec
  std::uint64_t decompressor_memory = 0;
  // For check_unchanged(). All are 0 for a file that is not here.
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  FileTimes times;
  std::uint64_t samples = 0;
  // "lzo": a codec that Hadoop has and splitmr lacks. Only a file that is not here has one.
  std::string_view foreign_codec;
  std::int64_t block_size = 0;  // its file system's, if that is not the plan's

  std::optional<std::uint32_t> input;  // which INPUT led to it, from 0
  std::uint32_t input_name_start = 0;  // where in `path` the last name of that INPUT starts
  bool is_parquet = false;
  bool is_archive = false;
  // For a member, whose path is its archive's and then its own. Its size is given as 0, so that
  // members are mapped in their order, which is the only way to read a compressed archive.
  std::shared_ptr<const InputFile> archive;
  std::uint64_t member = 0;  // the offset of its header, or of its record in a zip's directory

  // Whether it is a regular file whose bytes need no decompressing or decoding.
  bool is_plain() const { return !is_pipe && !archive && encoding.empty() && codec == Codec::none; }

  // Whether reading can start in the middle.
  bool is_seekable() const {
    return !is_pipe && !archive && encoding.empty() && foreign_codec.empty() &&
           (codec == Codec::none || (codec == Codec::bzip2 && !lacks_suffix));
  }
};

// The decompressor_memory of a Parquet file. It is enough for the usual pages of a few columns.
inline constexpr std::uint64_t parquet_reader_memory = 16 << 20;

// What keeps a file whole, if its format cannot split it: "a pipe", "gzip" or "UTF-16LE text".
std::string why_whole(const InputFile& file);

// What a file takes in the listing, the plan and the engine together.
inline std::uint64_t memory_for_file(std::string_view path) {
  return 2 * sizeof(InputFile) + 192 + 2 * path.size();
}

namespace skip_reason {
inline constexpr std::string_view excluded = "matches --exclude";
inline constexpr std::string_view not_included = "matches no --include";
inline constexpr std::string_view subfolder = "a sub-folder, under ignore.subdirs";
inline constexpr std::string_view loop = "a link back to a folder that is being read";
inline constexpr std::string_view marker = "one of Hadoop's markers or checksums";
inline constexpr std::string_view hidden = "hidden: the name starts with _ or .";
inline constexpr std::string_view unfinished = "output that a job has not committed";
inline constexpr std::string_view dangling = "a link to nothing";
inline constexpr std::string_view irregular = "not a regular file: name it outright to read it";
inline constexpr std::string_view member_link = "a link or a special file in an archive";
inline constexpr std::string_view replaced = "an older copy of a later member of its archive";
inline constexpr std::string_view copying = "a copy in progress, which Spark skips";
inline constexpr std::string_view unlisted = "a folder that is empty, or was listed without -R";
}  // namespace skip_reason

struct SkippedFile {
  std::string path;
  std::string_view reason;  // a skip_reason
};

struct Listing {
  std::vector<InputFile> files;
  std::vector<SkippedFile> skipped;
  bool is_on_s3 = false;  // though its paths do not say so, as from `aws s3 ls`
};

// Which files are read as Parquet. A marked one has Parquet's signature or suffix.
enum class ParquetFiles { none, marked, all };

struct ListingOptions {
  bool recursive = false;
  bool ignore_subfolders = false;
  std::vector<std::string> include;  // globs; if there are any, a file's name must match one
  std::vector<std::string> exclude;  // globs, on the names of files and folders
  std::string encoding;              // of files with no byte order mark; empty for UTF-8 or bytes
  ParquetFiles parquet = ParquetFiles::none;
  bool is_text = true;               // if not, a byte order mark or a file signature is data
  bool hidden = false;               // read names that start with _ or . too
  bool binary = false;               // as !is_text, and no suffix gets a file refused either
  bool is_cut_at_nuls = false;       // the record delimiter holds a NUL
  bool hides_as_spark = false;       // by Spark's rule for hidden names, and not Hadoop's
  std::uint64_t memory = unlimited;  // for memory_for_file() of each name in a folder or a glob
  // If set, files are opened through this, which may call `body` for many indexes at once.
  std::function<void(std::uint64_t count, const std::function<void(std::uint64_t)>& body)> for_each;
};

// Each input is a path that exists as written, "-", or a comma list of globs. Throws if one matches
// nothing, or if a file cannot be read or is not text.
Listing list_inputs(const std::vector<std::string>& inputs, const ListingOptions& options);

// The same for what an option such as --stop-words names. The job's options for its input do not
// apply to that, so a refusal offers none of them.
Listing list_option_file(const std::string& path, std::string_view option,
                         const std::string& encoding = "");

struct AbsentFile {
  std::string path;
  std::uint64_t size = 0;
  bool is_folder = false;
};
// The same for files that are not here, in the given order. They can be planned, but not read.
Listing list_absent_files(const std::vector<AbsentFile>& entries, const ListingOptions& options);

}  // namespace splitmr
