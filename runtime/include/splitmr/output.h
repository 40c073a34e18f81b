// Where a reduce writes: Hadoop's TextOutputFormat.
#pragma once

#include <splitmr/detail/writable.h>
#include <splitmr/task.h>

#include <algorithm>
#include <optional>

namespace splitmr {

class Output : public TaskHandle {
 public:
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  virtual ~Output() = default;

  // Writes one line: the fields, with the output separator (a tab) between them.
  template <class... Fields>
  void write(const Fields&... fields) {
    ++lines_;
    if (takes_whole_lines_) [[unlikely]] {
      write_whole_line(std::tie(fields...));
      return;
    }
    Appender appender{*this};
    detail::append_text(appender, std::tie(fields...), separator_);
    appender.append("\n");
  }

  std::uint64_t lines() const { return lines_; }

 protected:
  Output(Task& task, std::string separator) : TaskHandle(task), separator_(std::move(separator)) {}

  void append(std::string_view bytes) {
    if (bytes.size() > static_cast<std::size_t>(limit_ - next_)) [[unlikely]] {
      overflow(bytes);
    } else if (bytes.size() == 1) {  // A separator is not worth a call to memcpy.
      *next_++ = bytes.front();
    } else {
      next_ = std::copy(bytes.begin(), bytes.end(), next_);
    }
  }

  // Takes bytes for which [next_, limit_) has no room.
  virtual void overflow(std::string_view /*bytes*/) {}
  // Takes each line, without its ending, in place of the buffer if takes_whole_lines_ is set.
  virtual void take_line(std::string_view line, std::optional<std::int64_t> first_integer) = 0;

  char* next_ = nullptr;
  char* limit_ = nullptr;
  bool takes_whole_lines_ = false;
  std::uint64_t lines_ = 0;

 private:
  struct Appender {
    Output& output;
    void append(std::string_view bytes) { output.append(bytes); }
  };

  template <class Fields>
  [[gnu::noinline]] void write_whole_line(const Fields& fields) {
    std::optional<std::int64_t> first_integer;
    detail::for_each_field(fields, [&]<class Field>([[maybe_unused]] Field field) {
      if constexpr (std::integral<Field>) first_integer = first_integer.value_or(field);
    });
    line_.clear();
    detail::append_text(line_, fields, separator_);
    take_line(line_, first_integer);
  }

  std::string separator_;
  std::string line_;
};

}  // namespace splitmr
