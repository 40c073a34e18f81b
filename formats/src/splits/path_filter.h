// Which names a listing passes over: unfinished output, the user's filter, and the hidden
// files of Hadoop or of Spark.
#pragma once

#include <splitmr/listing.h>

#include <string_view>
#include <vector>

#include "files/glob.h"

namespace splitmr {

// Each function returns the reason to skip a name (one path component), or nothing to keep it.
class PathFilter {
 public:
  explicit PathFilter(const ListingOptions& options);

  // A folder in which Hadoop, Spark, Hive or splitmr keeps what it has not yet committed.
  static std::string_view unfinished(std::string_view name);
  // By --include and --exclude alone. They apply even to a file that is named outright.
  std::string_view unwanted(std::string_view name, bool is_file);
  // By those, or because it is hidden.
  std::string_view unwanted_or_hidden(std::string_view name, bool is_file);

  // By --include alone.
  bool includes(std::string_view name);

  // Throws if some --include has matched no file.
  void check_includes() const;

 private:
  const ListingOptions& options_;
  std::vector<Glob> include_;
  std::vector<Glob> exclude_;
  std::vector<bool> has_matched_;  // for each of include_
};

}  // namespace splitmr
