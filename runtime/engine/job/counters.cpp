#include <fmt/format.h>
#include <splitmr/counters.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>

namespace splitmr {
namespace {

// Counters lie outside the memory budget, so they are kept few.
constexpr std::size_t max_counters = 10'000;
constexpr std::size_t max_counter_name = 512;

constexpr std::array names = {"MAP_INPUT_RECORDS",      "MAP_OUTPUT_RECORDS",
                              "MAP_OUTPUT_BYTES",       "COMBINE_INPUT_RECORDS",
                              "COMBINE_OUTPUT_RECORDS", "SPILLED_RECORDS",
                              "REDUCE_INPUT_GROUPS",    "REDUCE_INPUT_RECORDS",
                              "REDUCE_OUTPUT_RECORDS",  "OVERLONG_LINES_SKIPPED"};

}  // namespace

void HotKeys::add(Key key) {
  constexpr std::size_t most = 5;
  keys_.insert(std::ranges::upper_bound(keys_, key.values, std::greater<>(), &Key::values),
               std::move(key));
  if (keys_.size() < most) return;
  keys_.resize(most);
  least_ = keys_.back().values;
}

std::int64_t& Counters::own(std::string_view group, std::string_view name) {
  return own(scratch_.assign(group).append(".").append(name));
}

std::int64_t& Counters::own(const std::string& name) {
  std::int64_t& counter = own_[name];
  if (own_.size() > max_counters || name.size() > max_counter_name) {
    throw Error::shareable(fmt::format(
        "a job may have {} counters, with names of up to {}. Emit such counts as records.",
        with_commas(max_counters), count_of(max_counter_name, "byte")));
  }
  return counter;
}

std::int64_t Counters::get(std::string_view name) const {
  for (const auto& [known, value] : all()) {
    if (known == name) return value;
  }
  return 0;
}

std::vector<std::pair<std::string, std::int64_t>> Counters::all() const {
  static_assert(names.size() == std::tuple_size_v<decltype(built_in_)>);
  std::vector<std::pair<std::string, std::int64_t>> all;
  for (std::size_t i = 0; i < names.size(); ++i) all.emplace_back(names[i], built_in_[i]);
  all.insert(all.end(), own_.begin(), own_.end());
  return all;
}

void Counters::add(const std::string& name, std::int64_t amount) {
  const std::size_t index = std::ranges::find(names, name) - names.begin();
  std::int64_t& counter = index < names.size() ? built_in_[index] : own(name);
  __builtin_add_overflow(counter, amount, &counter);  // It wraps around, as Java's long does.
}

void Counters::add(const Counters& other) {
  for (std::size_t i = 0; i < built_in_.size(); ++i) built_in_[i] += other.built_in_[i];
  for (const auto& [name, value] : other.own_) add(name, value);
}

void Counters::clear() {
  built_in_ = {};
  own_.clear();
}

}  // namespace splitmr
