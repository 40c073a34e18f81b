// Group: from sorted bytes back to a job's keys and values. It is the reverse of
// emitter.h.
#pragma once

#include <splitmr/detail/job_traits.h>
#include <splitmr/detail/program.h>
#include <splitmr/detail/sort_bytes.h>
#include <splitmr/values.h>

namespace splitmr::detail {

// Decodes a key, and returns the encoding of its first Job::group_by fields.
template <class Job>
std::string_view decode_group(std::string_view bytes, typename Job::Key& key,
                              std::string& scratch) {
  Decoder decoder(bytes, scratch);
  std::size_t rest = 0;
  [&]<std::size_t... i>(std::index_sequence<i...>) {
    ((decoder.take(std::get<i>(key)), rest = i < Job::group_by ? decoder.rest().size() : rest),
     ...);
  }(std::make_index_sequence<std::tuple_size_v<typename Job::Key>>());
  return bytes.substr(0, bytes.size() - rest);
}

// A reduce groups by group_by. A combine always groups by the whole key.
template <class Job, bool is_reduce>
class Groups final : public Values<Job> {
  using Key = typename Job::Key;
  using Value = typename Job::Value;
  static constexpr bool by_prefix = is_reduce && HasGroupBy<Job>;

 public:
  Groups(const Job& job, SortedRecords& records, Task& task)
      : job_(job), records_(records), task_(task), next_(records.next()) {}

  template <class Visit>
  void for_each(const Visit& visit) {
    while (next_group()) {
      try {
        visit(std::as_const(group_key_), *this);
      } catch (...) {
        task_.blame_key(text_of(group_key_, ", "));
        throw;
      }
    }
  }

  std::int64_t groups() const { return groups_; }
  std::int64_t records() const { return records_read_; }
  std::uint64_t bytes() const { return bytes_read_; }

 private:
  // Passes over whatever is left of the present group.
  bool next_group() {
    while (this->has_value_) advance();
    if (const std::int64_t size = records_read_ - std::exchange(records_before_, records_read_);
        is_reduce && task_.hot_keys.would_take(size)) [[unlikely]]
      note_hot_key(size);
    if (next_ == nullptr) return false;
    ++groups_;
    // The view is rebuilt for each use, since reloading one that was just stored stalls under g++.
    const std::size_t length = next_->key.size();
    const char* const start = copied(next_->key, group_bytes_).data();
    task_.group = {start, length};
    present_key_ = {start, length};
    if constexpr (by_prefix) {
      group_ = decode_group<Job>({start, length}, group_key_, group_fields_);
    } else {
      decode({start, length}, group_key_, group_fields_);
    }
    if constexpr (Text<Key>) {
      this->key_ = std::string_view(start, length);
    } else {
      this->key_ = group_key_;
    }
    take_value(true);
    return true;
  }

  // A record lasts only until the next is read, and a key must last longer.
  static std::string_view copied(std::string_view key, std::string& buffer) {
    if (buffer.size() < key.size() + copy_slack) [[unlikely]]
      buffer.resize(key.size() + copy_slack);
    return {buffer.data(), copy_short(key, buffer.data())};
  }

  [[gnu::noinline]] void note_hot_key(std::int64_t records) {
    task_.note_hot_key(group_text(job_, group_key_), records);
  }

  void advance() override {
    this->repeats_ = 0;
    if (!this->has_value_) return;
    if constexpr (!HasFold<Job>) next_ = records_.next();
    if constexpr (by_prefix) {
      this->has_value_ = next_ != nullptr && next_->key.starts_with(group_);
    } else {
      this->has_value_ = !HasFold<Job> && next_ != nullptr && next_->key == present_key_;
    }
    if (this->has_value_) take_value(false);
  }

  void take_value(bool starts_group) {
    this->has_value_ = true;
    if (by_prefix && !starts_group) {
      present_key_ = copied(next_->key, key_bytes_);
      decode(present_key_, this->key_, key_fields_);
    }
    decode_value(this->value_, starts_group);
    if constexpr (HasFold<Job>) {
      fold_rest_of_key();
    } else if (next_->repeats > 0 && !task_.shows(Stage::reduce_input)) {
      this->repeats_ = std::exchange(next_->repeats, 0);
    }
    if (!HasFold<Job> || task_.shares_totals) count(this->value_, 1 + this->repeats_);
  }

  // A key has a total for each spill, or under --classic for each map. How often shared totals
  // spill depends on the threads, so those are counted once they are joined.
  void fold_rest_of_key() {
    if (!task_.shares_totals) count(this->value_, 1);
    while ((next_ = records_.next()) != nullptr && next_->key == present_key_) {
      Value more{};
      decode_value(more, false);
      if (!task_.shares_totals) count(more, 1);
      this->value_ = Job::fold(this->value_, more);
    }
  }

  void count(const Value& value, std::uint64_t records) {
    records_read_ += static_cast<std::int64_t>(records);
    bytes_read_ += records * (writable_size(this->key_) + writable_size(value));
  }

  void decode_value(Value& value, bool starts_group) {
    decode(next_->value, value, value_fields_);
    if (is_reduce && task_.shows(Stage::reduce_input)) [[unlikely]]
      show(value, starts_group);
  }

  [[gnu::noinline]] void show(const Value& value, bool starts_group) {
    task_.show({Stage::reduce_input, text_of(this->key_), text_of(value), 0, starts_group});
  }

  const Job& job_;
  SortedRecords& records_;
  Task& task_;
  Shuffled* next_;
  std::int64_t groups_ = 0;
  std::int64_t records_read_ = 0;
  std::int64_t records_before_ = 0;  // this group
  std::uint64_t bytes_read_ = 0;

  Key group_key_{};
  std::string_view group_;  // the bytes that every key of the group starts with
  std::string_view present_key_;
  std::string group_bytes_;  // of the group's first key
  std::string key_bytes_;
  // Decoded strings are views of these.
  std::string group_fields_;
  std::string key_fields_;
  std::string value_fields_;
};

}  // namespace splitmr::detail
