// What a check found, as text or as JSON.
#pragma once

#include <map>

#include "laboratory/check/answers.h"

namespace splitmr {

enum class Varied { nothing, combiner, maps, reduces, value_order, expected, as_given };

class Verdict {
 public:
  // `how` is as in "with 3 maps". Of each kind, the smallest difference is kept.
  void add(Varied varied, const std::string& how, const Disagreement& difference);
  void add_failure(Varied varied, const std::string& how, std::string_view cause);
  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  // Adds a warning that keeps the job from passing, because this input could not reveal a mistake.
  void add_doubt(const std::string& reason);

  bool has_passed() const { return !has_failed() && doubts_.empty(); }
  std::string text() const;
  std::string json() const;

 private:
  struct Trials {
    std::uint64_t count = 0;
    std::uint64_t size = 0;  // of the difference that `message` shows
    std::string message;
  };

  bool has_failed() const;
  void keep_if_smallest(Varied varied, std::uint64_t size, const std::string& message);

  std::map<Varied, Trials> trials_;
  std::vector<std::string> warnings_;
  std::vector<std::string> doubts_;
};

}  // namespace splitmr
