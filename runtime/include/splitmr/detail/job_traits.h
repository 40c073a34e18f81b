// Which of the optional members a job has, and whether each is well formed.
#pragma once

#include <splitmr/detail/writable.h>
#include <splitmr/output.h>
#include <splitmr/record_reader.h>

namespace splitmr {

template <class Job>
class Emitter;
template <class Job>
class Values;
class ManyRecords;

namespace detail {

// A member with the wrong signature must be an error, and not be passed over. So members are first
// found by name alone: in a class with both bases, a name is ambiguous just if the job has it too.
struct MemberNames {
  int map_block, map_many, reduce, combine, fold, partition, group_by, setup, cleanup;
  // The same, as Hadoop, mrjob or another style of naming would have them.
  int mapBlock, MapBlock, Reduce, reducer, Reducer, Combine, combiner, Combiner, Fold, Partition,
      partitioner, Partitioner, getPartition, groupBy, GroupBy, groupby, Setup, SetUp, setUp,
      set_up, Cleanup, CleanUp, cleanUp, clean_up;
};
template <class Job>
struct Both : Job, MemberNames {};

// clang-format off
template <class Job> concept HasMapBlock = !requires { &Both<Job>::map_block; };
template <class Job> concept HasMapMany = !requires { &Both<Job>::map_many; };
template <class Job> concept HasReduce = !requires { &Both<Job>::reduce; };
template <class Job> concept HasCombine = !requires { &Both<Job>::combine; };
template <class Job> concept HasFold = !requires { &Both<Job>::fold; };
template <class Job> concept HasPartition = !requires { &Both<Job>::partition; };
template <class Job> concept HasGroupBy = !requires { &Both<Job>::group_by; };
template <class Job> concept HasSetup = !requires { &Both<Job>::setup; };
template <class Job> concept HasCleanup = !requires { &Both<Job>::cleanup; };

#define SPLITMR_HAS(name) (!requires { &Both<Job>::name; })
template <class Job>
concept HasMisnamedMember =
    (!HasMapBlock<Job> && (SPLITMR_HAS(mapBlock) || SPLITMR_HAS(MapBlock))) ||
    (!HasReduce<Job> && (SPLITMR_HAS(Reduce) || SPLITMR_HAS(reducer) || SPLITMR_HAS(Reducer))) ||
    (!HasCombine<Job> && (SPLITMR_HAS(Combine) || SPLITMR_HAS(combiner) || SPLITMR_HAS(Combiner))) ||
    (!HasFold<Job> && SPLITMR_HAS(Fold)) ||
    (!HasPartition<Job> && (SPLITMR_HAS(Partition) || SPLITMR_HAS(partitioner) ||
                            SPLITMR_HAS(Partitioner) || SPLITMR_HAS(getPartition))) ||
    (!HasGroupBy<Job> && (SPLITMR_HAS(groupBy) || SPLITMR_HAS(GroupBy) || SPLITMR_HAS(groupby))) ||
    (!HasSetup<Job> && (SPLITMR_HAS(Setup) || SPLITMR_HAS(SetUp) || SPLITMR_HAS(setUp) || SPLITMR_HAS(set_up))) ||
    (!HasCleanup<Job> && (SPLITMR_HAS(Cleanup) || SPLITMR_HAS(CleanUp) || SPLITMR_HAS(cleanUp) ||
                          SPLITMR_HAS(clean_up)));
#undef SPLITMR_HAS

// `Self` is Job or const Job.
template <class Job, class Self = Job>
concept Maps = requires(Self job, const Record record, Emitter<Job>& out) { job.map(record, out); };
template <class Job, class Self = Job>
concept MapsBlocks = requires(Self job, const std::string_view lines, Emitter<Job>& out) {
  job.map_block(lines, out);
};
template <class Job>
concept MapsMany = requires(const Job job, ManyRecords& in, Emitter<Job>& out) { job.map_many(in, out); };
template <class Job, class Self = Job>
concept Reduces = requires(Self job, const typename Job::Key key, Values<Job>& in, Output& out) {
  job.reduce(key, in, out);
};
template <class Job>
concept Combines = requires(Job job, const typename Job::Key key, Values<Job>& in, Emitter<Job>& out) {
  job.combine(key, in, out);
};
template <class Job>
concept Folds = requires(const typename Job::Value value) {
  { Job::fold(value, value) } -> std::convertible_to<typename Job::Value>;
  requires(!drops_fraction<std::remove_cvref_t<decltype(Job::fold(value, value))>, typename Job::Value>());
};
template <class Job>
concept Partitions = requires(const Job job, const typename Job::Key key, int reduces) {
  { job.partition(key, reduces) } -> std::integral;
};
template <class Job>
concept PartitionsByRange = std::is_same_v<decltype(Job::partition), const ByRange>;
template <class Job>
concept GroupsByFields = is_tuple<typename Job::Key> && Job::group_by >= 1 &&
                         Job::group_by <= std::tuple_size_v<typename Job::Key>;
template <class Job> concept SetsUp = requires(Job job, Task& task) { job.setup(task); };
template <class Job> concept CleansUpMap = requires(Job job, Emitter<Job>& out) { job.cleanup(out); };
template <class Job> concept CleansUpReduce = requires(Job job, Output& out) { job.cleanup(out); };
template <class Job>
concept MapsWithoutState = Maps<Job, const Job> && (!HasMapBlock<Job> || MapsBlocks<Job, const Job>) &&
                           !SetsUp<Job> && !CleansUpMap<Job>;
// clang-format on

template <class Job>
constexpr bool check_job() {
  static_assert(std::is_class_v<Job> && std::is_copy_constructible_v<Job> && !std::is_final_v<Job>,
                "A job is a struct that can be copied, and is not final.");
  static_assert(
      requires { typename Job::Key; } && requires { typename Job::Value; },
      "A job needs `using Key = ...;` and `using Value = ...;`.");
  using Value = typename Job::Value;
  static_assert(
      Owner<typename Job::Key>::is_supported && Owner<Value>::is_supported,
      "Key and Value must be made of strings, numbers, tuples, pairs, splitmr::Descending "
      "and splitmr::Nothing. A vector may hold those, but no std::string_view or bool.");
  static_assert(Maps<Job>, "A job needs `void map(splitmr::Record, splitmr::Emitter<Job>&)`.");
  static_assert(!HasMisnamedMember<Job>,
                "A member such as `reducer` or `Reduce` would never be called. The names are "
                "map_block, reduce, combine, fold, partition, group_by, setup and cleanup.");
  static_assert(!HasMapBlock<Job> || MapsBlocks<Job>,
                "map_block must be `void map_block(std::string_view, splitmr::Emitter<Job>&)`.");
  static_assert(
      !HasMapMany<Job> || MapsMany<Job>,
      "map_many must be `void map_many(splitmr::ManyRecords&, splitmr::Emitter<Job>&) const`.");
  static_assert(!HasReduce<Job> || Reduces<Job>,
                "reduce must be `void reduce(Key, splitmr::Values<Job>&, splitmr::Output&)`.");
  static_assert(
      !HasCombine<Job> || Combines<Job>,
      "combine must be `void combine(Key, splitmr::Values<Job>&, splitmr::Emitter<Job>&)`.");
  static_assert(!HasFold<Job> || Folds<Job>,
                "fold must be static, and make one Value of two, as in "
                "`static constexpr auto fold = splitmr::sum;`.");
  static_assert(!HasFold<Job> || (std::is_same_v<Owned<Value>, Value> &&
                                  std::is_trivially_destructible_v<Value>),
                "fold needs a Value that holds no strings. Use combine instead.");
  static_assert(!(HasFold<Job> && HasCombine<Job>), "A job has a fold or a combine, not both.");
  static_assert(!HasPartition<Job> || PartitionsByRange<Job> || Partitions<Job>,
                "partition must be `int partition(Key, int reduces) const`, or "
                "`static constexpr auto partition = splitmr::by_range;`.");
  static_assert(!HasGroupBy<Job> || GroupsByFields<Job>,
                "group_by is how many leading fields of a tuple Key make a group, as in "
                "`static constexpr int group_by = 1;`.");
  static_assert(!HasSetup<Job> || SetsUp<Job>, "setup must be `void setup(splitmr::Task&)`.");
  static_assert(!HasCleanup<Job> || CleansUpMap<Job> || CleansUpReduce<Job>,
                "cleanup must be `void cleanup(splitmr::Emitter<Job>&)` for maps, or "
                "`void cleanup(splitmr::Output&)` for reduces.");
  return true;
}

// The fields of a key that decide its group, and so its partition.
template <class Job, class Key>
decltype(auto) grouping(const Key& key) {
  if constexpr (HasGroupBy<Job>) {
    return first_fields<Job::group_by>(key);
  } else {
    return (key);
  }
}

// How summaries and reports name a key's group. A job whose keys are encoded has describe_key().
template <class Job, class Key>
std::string group_text([[maybe_unused]] const Job& job, const Key& key) {
  if constexpr (requires { job.describe_key(key); }) {
    return job.describe_key(key);
  } else {
    return text_of(grouping<Job>(key), ", ");
  }
}

template <class Job>
struct FoldOf {
  using Value = typename Job::Value;
  Value operator()(const Value& a, const Value& b) const { return Job::fold(a, b); }
};

// With no reduce(), every record is written as it is.
template <class Job>
void reduce_group([[maybe_unused]] Job& job, [[maybe_unused]] const typename Job::Key& key,
                  Values<Job>& values, Output& out) {
  if constexpr (Reduces<Job>) {
    job.reduce(key, values, out);
  } else {
    for (const auto& value : values) out.write(values.key(), value);
  }
}

[[noreturn]] void throw_bad_partition(std::int64_t partition, std::uint32_t reduces);

template <class Job>
std::uint32_t partition_of([[maybe_unused]] const Job& job,
                           [[maybe_unused]] Argument<typename Job::Key> key,
                           [[maybe_unused]] std::uint32_t reduces) {
  if constexpr (PartitionsByRange<Job>) {
    return 0;  // Ranges are cut after the maps, when the keys are known.
  } else if constexpr (HasPartition<Job>) {
    const auto chosen = static_cast<std::int64_t>(job.partition(typename Job::Key(key), reduces));
    if (chosen < 0 || chosen >= reduces) throw_bad_partition(chosen, reduces);
    return chosen;
  } else {
    return reduces == 1 ? 0 : partition_of_hash(hadoop_hash(grouping<Job>(key)), reduces);
  }
}

}  // namespace detail
}  // namespace splitmr
