// Where a map writes. It turns the job's keys and values into bytes, which are all that the engine
// sees. detail/groups.h turns them back.
#pragma once

#include <splitmr/detail/front_table.h>
#include <splitmr/detail/job_traits.h>
#include <splitmr/detail/program.h>
#include <splitmr/detail/sort_bytes.h>

#include <functional>
#include <optional>

namespace splitmr {

template <class Job>
class Emitter final : public TaskHandle, private TotalSink {
  using Key = typename Job::Key;
  using Value = typename Job::Value;
  using KeyArgument = detail::Argument<Key>;
  using ValueArgument = detail::Argument<Value>;

 public:
  // Copies both before it returns, so they may be temporaries.
  [[gnu::always_inline]] void emit(KeyArgument key, ValueArgument value = {}) {
    ++records_;
    bytes_ += detail::writable_size(key) + detail::writable_size(value);
    if (needs_slow_path_ && !emit_slowly(detail::Passed<Key>(key), detail::Passed<Value>(value)))
        [[unlikely]]
      return;
    if constexpr (detail::HasFold<Job>) {
      front_->add(key, value);
    } else {
      collect(key, detail::encode(key, key_bytes_, true), value);
    }
  }

  // The same as emit() for each of a range of strings, but faster.
  template <class Keys>
  [[gnu::always_inline]] void emit_each(Keys&& keys, ValueArgument value)
    requires detail::Text<Key>
  {
    if constexpr (detail::HasFold<Job>) {
      if (!needs_slow_path_) {
        std::int64_t records = 0;
        std::int64_t bytes = 0;
        front_->add_each(keys, value, [&](std::string_view key) {
          ++records;
          bytes += detail::writable_size(key);
        });
        records_ += records;
        bytes_ += bytes + records * detail::writable_size(value);
        return;
      }
    }
    for (const std::string_view key : keys) emit(key, value);
  }

  // C++ would make 0 of 0.5 in silence. These turn that into a compile error.
  template <class K = Key, class V = Value>
    requires(detail::drops_fraction<K, Key>() || detail::drops_fraction<V, Value>())
  void emit(const K& /*key*/, const V& /*value*/ = {}) {
    static_assert(
        sizeof(K) == 0,
        "emit() is given floating point for an integer. Make that type a double, or cast.");
  }
  void emit(detail::FractionGivenForAnInteger<Key>, ValueArgument = {}) = delete;
  void emit(KeyArgument, detail::FractionGivenForAnInteger<Value>) = delete;

  // The rest is for the engine.

  using Receiver = std::function<void(KeyArgument, ValueArgument)>;

  // Records go to `receiver` if there is one, else to the context's part or shuffle.
  Emitter(const Job& job, const MapContext& context, Stage stage, Receiver receiver = nullptr)
      : TaskHandle(context.task),
        job_(job),
        context_(context),
        stage_(stage),
        receiver_(std::move(receiver)) {
    if constexpr (detail::HasFold<Job>) {
      if (context.totals != nullptr)
        front_.emplace(*context.totals, static_cast<TotalSink&>(*this));
    }
    start_task();
  }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() override = default;

  void start_task() {
    needs_slow_path_ = context_.collector == nullptr || !context_.may_fold ||
                       context_.before_fold || task().shows(stage_);
  }

  void finish_task() {
    task().counters[Counter::map_output_records] += std::exchange(records_, 0);
    task().counters[Counter::map_output_bytes] += std::exchange(bytes_, 0);
    release_if_large(key_bytes_);
    release_if_large(value_bytes_);
  }

  void flush() {
    if constexpr (detail::HasFold<Job>) front_->flush();
  }

  // Sends a total of the fold to the shuffle.
  void take([[maybe_unused]] std::string_view key_bytes,
            [[maybe_unused]] const char* total_bytes) override {
    if constexpr (detail::HasFold<Job>) {
      const auto total = detail::load_value<Value>(total_bytes);
      std::remove_cvref_t<KeyArgument> key{};
      // With one reduce there is no partition to choose, so the key itself is not needed.
      const bool is_shown = task().shows(Stage::combine_output);
      if (is_shown || task().reduces > 1 || detail::HasPartition<Job>)
        detail::decode(key_bytes, key, key_bytes_);
      if (is_shown) show(Stage::combine_output, key, total);
      ++task().counters[Counter::combine_output_records];
      collect(key, key_bytes, total);
    }
  }

 private:
  // context_.collector is the MapBuffer's grouper, combiner or sink (engine/map/map_buffer.h).
  void collect(KeyArgument key, std::string_view key_bytes, ValueArgument value) {
    const std::string_view value_bytes = detail::encode(value, value_bytes_, false);
    if (const std::size_t size = key_bytes.size() + value_bytes.size(); size > task().large_record)
        [[unlikely]]
      task().reserve(size);
    context_.collector->collect(detail::partition_of(job_, key, task().reduces), key_bytes,
                                value_bytes);
  }

  // Handles the rare cases (observers, no reduces, --no-combiner) outside the map's inner loop.
  // Returns whether emit() must still fold or collect the record.
  [[gnu::noinline]] bool emit_slowly(KeyArgument key, ValueArgument value) {
    if (task().shows(stage_)) show(stage_, key, value);
    if (receiver_) {
      receiver_(key, value);
    } else if (context_.part != nullptr) {
      context_.part->write(key, value);
    }
    if (context_.before_fold) context_.before_fold(detail::encoded_limit(key));
    if (context_.collector == nullptr || context_.may_fold) return context_.collector != nullptr;
    collect(key, detail::encode(key, key_bytes_, true), value);
    return false;
  }

  void show(Stage stage, KeyArgument key, ValueArgument value) {
    const std::uint32_t reduces = task().reduces;
    task().show({stage, detail::text_of(key), detail::text_of(value),
                 reduces == 0 ? 0 : detail::partition_of(job_, key, reduces), false,
                 detail::group_text(job_, key)});
  }

  const Job& job_;
  MapContext context_;
  Stage stage_;
  Receiver receiver_;
  bool needs_slow_path_ = false;
  std::int64_t records_ = 0;
  std::int64_t bytes_ = 0;
  std::string key_bytes_;
  std::string value_bytes_;
  using Front = detail::FrontTable<Key, Value, detail::FoldOf<Job>>;
  std::optional<std::conditional_t<detail::HasFold<Job>, Front, Nothing>> front_;
};

}  // namespace splitmr
