// Hadoop's KeyFieldBasedPartitioner and KeyFieldBasedComparator: fields of a key, chosen with
// options such as "-k1,1 -k2,2nr". SortKey parses and encodes each -k, but Hadoop finds fields its
// own way.
#pragma once

#include <splitmr/sort_keys.h>

#include <cstdint>
#include <vector>

namespace splitmr::streaming {

class KeyFields {
 public:
  // Throws a UsageError that names `setting` if the options are wrong.
  KeyFields(const std::string& options, std::string separator, std::string_view setting);

  bool empty() const { return specs_.empty(); }
  // The greatest field at which a -k starts; 0 if there is none.
  std::size_t last_start() const;

  std::uint32_t hash(std::string_view key) const;
  // The text that hash() looks at, with the separator between fields.
  std::string selected(std::string_view key) const;
  // Appends bytes whose memcmp order is the comparator's.
  void append_sort_bytes(std::string& bytes, std::string_view key) const;

 private:
  std::size_t start_of_field(std::string_view key, std::size_t field) const;
  std::optional<std::string_view> select(std::string_view key, const SortKey& spec) const;

  std::vector<SortKey> specs_;
  std::string separator_;
};

}  // namespace splitmr::streaming
