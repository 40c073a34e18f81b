// What lies between a reader and a map function: --where drops records, --field replaces each with
// one of its fields, and folders such as year=2024 add fields. This runs on the thread that maps,
// so a compressed file's one reader does not have to parse.
#pragma once

#include <splitmr/detail/short_rows.h>
#include <splitmr/table.h>

namespace splitmr {

// The counter group that says, for each field, how many of the dropped records lack it.
inline constexpr std::string_view dropped_lacking_group = "DROPPED_AND_LACKING";

// One --where.
struct Condition {
  // Throws a UsageError.
  Condition(std::string_view text, const NumberStyle& style);

  std::string field;
  std::size_t cell = 0;  // which of TableOptions::fields that is
  // Whether it holds for a cell that is less than the value, equal to it, or greater. A cell in
  // which the pattern is found counts as equal.
  bool if_less = false;
  bool if_equal = false;
  bool if_greater = false;
  // It compares by the pattern or the number if there is one, and otherwise by bytes.
  std::string value;
  std::string other_spelling;  // of a date and time, between which may stand a T or a space
  std::optional<Pattern> pattern;
  std::optional<Decimal> number;
  std::shared_ptr<const std::string> digits;  // that `number` refers to
  bool is_small = false;  // so compare() needs only the value of a short cell, and not its text
};

// Threads share one of these.
class Selection {
 public:
  // Adds the fields that it reads to `table`, from which the input format must then be made.
  Selection(const Select& select, TableOptions& table);

  // Whether it may drop or change any record of `file`.
  bool applies_to(const InputFile& file) const;
  bool replaces_text() const { return field_.has_value(); }
  // The most that one thread's patterns take.
  std::size_t memory() const;

 private:
  friend class Selector;

  std::size_t jobs_fields_;  // how many of the fields are the job's own
  std::vector<std::string> names_;
  std::vector<Condition> conditions_;
  std::optional<std::size_t> field_;
  NumberStyle numbers_;
  std::unique_ptr<const Fields> fields_;
};

// Applies a Selection, on one thread.
class Selector {
 public:
  explicit Selector(const Selection& selection);

  // Returns whether the job is to have `record`, and may change it. What it then refers to lasts
  // until the next call.
  bool keep(Record& record, const InputFile& file);

  // Takes the first line off `block`, and finds its fields as it goes.
  void take_line(LineBlock& block, Record& record);

  // Calls `add` with the group, the name and the value of each counter that is not 0.
  void report(const std::function<void(std::string_view, std::string_view, std::int64_t)>& add);

 private:
  bool holds(const Condition& condition);
  void count_lacking(bool is_kept);

  const Selection& selection_;
  const Fields& fields_;
  std::optional<Dialect> separator_;
  detail::ShortRows rows_;
  NumberStyle numbers_;
  const InputFile* file_ = nullptr;
  Cells cells_;
  std::string scratch_;
  std::int64_t dropped_ = 0;
  std::vector<std::int64_t> lacking_;
  std::vector<std::int64_t> dropped_lacking_;
};

}  // namespace splitmr
