#include <splitmr/codec.h>
#include <splitmr/detail/format_names.h>

#include <algorithm>
#include <initializer_list>

namespace splitmr {
namespace {

std::string_view suffix_among(std::string_view path, std::initializer_list<std::string_view> all) {
  path = without_codec_suffix(path);
  const auto* found = std::ranges::find_if(all, [&](auto one) { return has_suffix(path, one); });
  return found != all.end() ? *found : "";
}

}  // namespace

std::string_view text_format_named(std::string_view path) {
  const std::string_view suffix =
      suffix_among(path, {".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".geojson", ".xml", ".html",
                          ".htm", ".svg", ".yaml", ".yml", ".toml"});
  return suffix == ".ndjson" ? ".jsonl" : suffix;
}

bool is_format_of_lines(std::string_view suffix) {
  return suffix == ".csv" || suffix == ".tsv" || suffix == ".jsonl";
}

std::string_view binary_format_named(std::string_view path) {
  return suffix_among(
      path, {// Tables and databases
             ".parquet", ".orc", ".avro", ".arrow", ".feather", ".xlsx", ".xls", ".ods", ".sqlite",
             ".sqlite3", ".db", ".duckdb", ".pkl", ".pickle", ".npy", ".npz", ".h5", ".hdf5",
             // Documents
             ".pdf", ".docx", ".png",
             // Archives, and compression that splitmr does not write
             ".zip", ".tar", ".tgz", ".7z", ".rar", ".br", ".lz", ".lzma", ".lzo", ".Z", ".gzip",
             ".bzip2", ".zstd"});
}

}  // namespace splitmr
