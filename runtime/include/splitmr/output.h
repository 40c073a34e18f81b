// Where a reduce writes.
#pragma once

#include <splitmr/detail/short_text.h>
#include <splitmr/detail/writable.h>
#include <splitmr/output_format.h>
#include <splitmr/task.h>
#include <splitmr/words.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace splitmr {

class Output : public TaskHandle {
 public:
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  // Writes one line: by default, the fields with a tab between them.
  template <class... Fields>
  void write(const Fields&... fields) {
    ++lines_;
    if (takes_whole_lines_) [[unlikely]] {
      const std::optional<std::int64_t> first_integer = first_integer_of(std::tie(fields...));
      if (!first_integer || would_keep(*first_integer))
        write_whole_line(std::tie(fields...), first_integer);
      return;
    }
    Appender appender{*this};
    detail::append_text(appender, std::tie(fields...), separator_);
    appender.append("\n");
  }

  // The same, for fields whose number or types are known only as the job runs. If there is a
  // `rank`, JobSpec::top orders rows by those bytes, least first. No rank may be the start of
  // another, which Ordering::append() ensures (sort_keys.h).
  void write_row(std::span<const Field> fields, std::string_view rank = {}) {
    ++lines_;
    rank_ = rank;
    const auto number = std::ranges::find_if(fields, &Field::is_number);
    const auto first_integer =
        number != fields.end() ? to_number<std::int64_t>(number->text) : std::nullopt;
    if (first_integer && !would_keep(*first_integer)) return;
    format_row(fields, first_integer);
  }

  // False if JobSpec::top is sure to drop a line whose first integer is `count`. A job may then
  // skip the work of making that line.
  bool would_keep(std::int64_t count) const { return count >= least_count_; }
  bool would_keep(std::string_view rank) const {
    return worst_rank_.empty() || rank.substr(0, worst_rank_.size()) <= worst_rank_;
  }

  std::uint64_t lines() const { return lines_; }

 protected:
  Output(Task& task, std::shared_ptr<const OutputFormat> format)
      : TaskHandle(task),
        format_(std::move(format)),
        separator_(format_->plain_separator().value_or("")) {}

  const OutputFormat& format() const { return *format_; }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    if (bytes.size() + copy_slack > static_cast<std::size_t>(limit_ - next_)) [[unlikely]] {
      overflow(bytes);
    } else if (bytes.size() == 1) {
      *next_++ = bytes.front();
    } else {
      next_ = copy_short(bytes, next_);
    }
  }

  // Takes bytes that do not fit in [next_, limit_), or that barely do.
  virtual void overflow(std::string_view /*bytes*/) {}
  // Takes each line, without its ending, in place of the buffer if takes_whole_lines_ is set.
  virtual void take_line(std::string_view line, std::optional<std::int64_t> first_integer) = 0;

  char* next_ = nullptr;
  char* limit_ = nullptr;
  bool takes_whole_lines_ = false;
  std::string_view rank_;  // of the row that is being written
  // For would_keep(): of the worst line that JobSpec::top has kept so far.
  std::int64_t least_count_ = INT64_MIN;
  std::string_view worst_rank_;
  std::uint64_t lines_ = 0;

 private:
  struct Appender {
    Output& output;
    void append(std::string_view bytes) { output.append(bytes); }
  };

  template <class Fields>
  static std::optional<std::int64_t> first_integer_of(const Fields& fields) {
    std::optional<std::int64_t> first;
    detail::for_each_field(fields, [&]<class T>([[maybe_unused]] T field) {
      if constexpr (std::integral<T>) first = first.value_or(field);
    });
    return first;
  }

  template <class Fields>
  [[gnu::noinline]] void write_whole_line(const Fields& fields,
                                          std::optional<std::int64_t> first_integer) {
    row_.clear();
    texts_.clear();
    std::size_t number_bytes = 0;
    detail::for_each_field(fields, [&]<class T>([[maybe_unused]] T field) {
      if constexpr (detail::Text<T>) return;
      number_bytes += detail::longest_number;
    });
    texts_.reserve(number_bytes);  // so that no text moves
    detail::for_each_field(fields, [&]<class T>(T field) {
      if constexpr (detail::Text<T>) {
        row_.push_back({field});
      } else {
        const std::size_t start = texts_.size();
        detail::append_text(texts_, field, "");
        row_.push_back({std::string_view(texts_).substr(start), !std::is_same_v<T, char>});
      }
    });
    format_row(row_, first_integer);
  }

  void format_row(std::span<const Field> fields, std::optional<std::int64_t> first_integer) {
    line_.clear();
    format_->append_row(line_, fields);
    take_line(line_, first_integer);
    release_if_large(line_);
  }

  std::shared_ptr<const OutputFormat> format_;
  std::string separator_;
  std::string line_;
  std::vector<Field> row_;
  std::string texts_;  // of its numbers, one after another
};

}  // namespace splitmr
