// Hadoop's KeyFieldBasedPartitioner and KeyFieldBasedComparator: parts of a key, chosen as sort(1)
// chooses them, with options such as "-k1,1 -k2,2nr".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace splitmr::streaming {

class KeyFields {
 public:
  // Throws a UsageError that names `setting` if the options are wrong.
  KeyFields(const std::string& options, std::string separator, std::string_view setting);

  bool empty() const { return specs_.empty(); }
  // The greatest field at which a part starts; 0 if there is none.
  std::size_t last_start() const;

  std::uint32_t hash(std::string_view key) const;
  // Appends bytes whose memcmp order is the comparator's.
  void append_sort_bytes(std::string& bytes, std::string_view key) const;

 private:
  // -kFIELD.CHARACTER,FIELD.CHARACTER, counted from 1. A last field or character of 0 is the end.
  struct Spec {
    std::size_t first_field = 1;
    std::size_t first_character = 1;
    std::size_t last_field = 0;
    std::size_t last_character = 0;
    char number = 0;  // n for digits, g for any floating-point form, 0 for text
    bool is_reversed = false;
  };

  static std::optional<Spec> parse_spec(std::string_view text);
  static void take_flags(std::string_view& text, Spec& spec);
  std::size_t start_of_field(std::string_view key, std::size_t field) const;
  std::optional<std::string_view> select(std::string_view key, const Spec& spec) const;

  std::vector<Spec> specs_;
  std::string separator_;
};

}  // namespace splitmr::streaming
