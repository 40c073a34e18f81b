#include "streaming/protocol.h"

namespace splitmr::streaming {
namespace {

KeyFields key_fields(const std::string& options, std::string_view key, const Settings& settings) {
  return {options, settings.text(keys::key_field_separator), key};
}

KeyFields comparator_of(const Settings& settings) {
  const bool is_chosen = settings.text(keys::comparator) == "keyfield";
  return key_fields(is_chosen ? settings.text(keys::comparator_options) : "",
                    keys::comparator_options, settings);
}

std::optional<KeyFields> partitioner_of(const Settings& settings) {
  if (settings.text(keys::partitioner) != "keyfield") return std::nullopt;
  const std::int64_t fields = settings.number(keys::partition_fields);
  return key_fields(
      fields > 0 ? "-k1," + std::to_string(fields) : settings.text(keys::partitioner_options),
      keys::partitioner_options, settings);
}

}  // namespace

Protocol::Protocol(const StreamingJob& job, const Settings& settings)
    : is_verbatim(job.is_verbatim && !job.aggregates),
      sorts_values(job.sorts_values || job.aggregates),
      map_input_separator(settings.text(keys::map_input_separator)),
      reduce_input_separator(is_verbatim ? "" : settings.text(keys::reduce_input_separator)),
      map_output{settings.text(keys::map_output_separator), settings.number(keys::map_key_fields)},
      reduce_output{settings.text(keys::reduce_output_separator),
                    settings.number(keys::reduce_key_fields)},
      // A combiner reads what a reducer would. If those lines look like the mapper's, cutting them
      // as the mapper's keeps a key of several fields whole.
      combine_output(is_verbatim || reduce_input_separator == map_output.separator ? map_output
                                                                                   : reduce_output),
      comparator(comparator_of(settings)),
      partitioner(partitioner_of(settings)) {
  if (settings.is_set(keys::ignore_key)) ignores_map_key = settings.flag(keys::ignore_key);
}

void LineEncoder::collect(const Line& line, std::uint32_t partition, Collector& shuffle) {
  key_.clear();
  value_.clear();
  if (!protocol_.comparator.empty()) {
    protocol_.comparator.append_sort_bytes(key_, line.key());
    detail::encode_field(value_, key_.size());
  }
  detail::encode_field(key_, line.key());
  (protocol_.sorts_values ? key_ : value_)
      .append(protocol_.is_verbatim ? line.text.substr(line.key_end) : line.value());
  shuffle.collect(partition, key_, value_);
}

bool SortedPairs::next() {
  const Shuffled* record = records_.next();
  if (record == nullptr) return false;
  std::string_view rest = record->key;
  value_ = record->value;

  std::size_t fields_length = 0;
  if (!protocol_.comparator.empty()) {
    detail::Decoder decoder(value_, unescaped_);
    decoder.take(fields_length);
    value_ = decoder.rest();
    rest.remove_prefix(fields_length);
  }
  key_ = rest.substr(0, rest.find('\0'));
  if (rest[key_.size() + 1] == '\0') {  // Nothing in the key is escaped, so it needs no copy.
    rest.remove_prefix(key_.size() + 2);
  } else {
    detail::Decoder decoder(rest, unescaped_);
    decoder.take(key_);
    rest = decoder.rest();
  }
  if (protocol_.sorts_values) value_ = rest;

  // As in Hadoop, keys that the comparator finds equal are one group.
  const std::string_view group = fields_length > 0 ? record->key.substr(0, fields_length) : key_;
  const bool starts_group = pairs_++ == 0 || group != group_;
  if (starts_group) {
    group_ = group;
    ++groups_;
  }
  if (task_.shows(Stage::reduce_input) && !task_.is_map()) [[unlikely]]
    show(starts_group);
  return true;
}

void SortedPairs::show(bool starts_group) {
  std::string_view value = value_;
  const std::string& separator = protocol_.map_output.separator;
  if (protocol_.is_verbatim && value.starts_with(separator)) value.remove_prefix(separator.size());
  task_.show({Stage::reduce_input, key_, value, 0, starts_group});
}

void SortedPairs::count() const {
  task_.counters[Counter::reduce_input_groups] += groups_;
  task_.counters[Counter::reduce_input_records] += pairs_;
}

}  // namespace splitmr::streaming
