#include "engine/shuffle/grouper.h"

namespace splitmr {
namespace {

constexpr std::size_t longest_value = 1 << 10;
constexpr std::size_t longest_pack = 16 << 10;
constexpr std::uint64_t most_records = 1 << 30;  // so that repeats fit

void append_number(std::string& text, std::uint64_t number) {
  if (number < 0x80) return text.push_back(static_cast<char>(number));
  std::array<char, 10> bytes;
  text.append(bytes.data(), detail::write_number(bytes.data(), number));
}

}  // namespace

Grouper::Grouper(std::size_t memory, std::size_t longest_key, Collector& next,
                 std::function<void()> on_empty)
    : next_(next),
      on_empty_(std::move(on_empty)),
      longest_key_(longest_key),
      most_values_(memory / 8),
      most_links_(memory / 8 / sizeof(ValueChain)),
      table_(memory / 2, *this, {&links_}) {}

void Grouper::collect(std::uint32_t partition, std::string_view key, std::string_view value) {
  if (to_pass_ == 0 && key.size() <= longest_key_) return group(partition, key, value);
  if (to_pass_ > 0) --to_pass_;
  next_.collect(partition, key, value);
}

[[gnu::noinline]] void Grouper::group(std::uint32_t partition, std::string_view key,
                                      std::string_view value) {
  if (value.size() > longest_value) [[unlikely]] {
    if (records_ > 0) flush();  // Its key's earlier values go first.
    return next_.collect(partition, key, value);
  }
  // Values are short, and mostly differ at once if they differ, so a loop beats a call.
  bool is_same = value.size() == latest_length_;
  const char* const latest = values_.data() + values_.size() - (is_same ? value.size() : 0);
  for (std::size_t i = value.size(); is_same && i-- > 0;) is_same = value[i] == latest[i];
  if (!is_same) {
    latest_ = values_.size();
    latest_length_ = value.size();
    append_number(values_, value.size());
    values_.append(value);
  }
  table_.add(key, {latest_, 0, 0, partition});
  if (++records_ % 64 == 0 || !is_same) {
    if (values_.size() > most_values_ || links_.size() > most_links_ || records_ >= most_records)
      flush();
  }
}

void Grouper::flush() {
  table_.flush();
  if (records_ > 1000 && groups_ > records_ / 4 * 3) to_pass_ = 16 * records_;
  records_ = groups_ = 0;
  values_.clear();
  latest_length_ = SIZE_MAX;
  links_.clear();
}

std::string_view Grouper::value_at(std::uint32_t place) const {
  const char* start = &values_[place];
  const std::size_t length = detail::read_number(start);
  return {start, length};
}

void Grouper::take(std::string_view key, const ValueChain& chain) {
  ++groups_;
  if (chain.earlier == 0 && chain.repeats == 0)
    return next_.collect(chain.partition, key, value_at(chain.value));

  in_order_.assign(1, &chain);
  while (in_order_.back()->earlier != 0)
    in_order_.push_back(&links_[in_order_.back()->earlier - 1]);
  std::uint64_t count = 0;
  for (std::size_t i = in_order_.size(); i-- > 0;) {
    const ValueChain& link = *in_order_[i];
    const std::string_view value = value_at(link.value);
    pack_.append(values_.data() + link.value, value.end() - (values_.data() + link.value));
    append_number(pack_, link.repeats);
    count += link.repeats + 1;
    if (i > 0 && pack_.size() < longest_pack) continue;
    next_.collect_pack(chain.partition, key, pack_, std::exchange(count, 0));
    pack_.clear();
  }
}

}  // namespace splitmr
