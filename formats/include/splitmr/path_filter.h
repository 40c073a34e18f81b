// Which names a listing passes over: Hadoop's hidden files, then the user's own filter.
#pragma once

#include <splitmr/glob.h>
#include <splitmr/listing.h>

#include <string_view>
#include <vector>

namespace splitmr {

// Each function returns the reason to skip a name (one path component), or nothing to keep it.
class PathFilter {
 public:
  explicit PathFilter(const ListingOptions& options);

  static std::string_view hidden(std::string_view name);
  std::string_view unwanted_folder(std::string_view name) const;
  std::string_view unwanted_file(std::string_view name) const;

 private:
  std::vector<Glob> include_;
  std::vector<Glob> exclude_;
};

}  // namespace splitmr
