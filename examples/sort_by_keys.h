// `splitmr sort -k` and `--by`: the shuffle sorts bytes, so each line's keys are made into bytes.
#pragma once

#include <splitmr/sort_keys.h>
#include <splitmr/splitmr.h>
#include <splitmr/table.h>

struct SortKeys {
  // -k
  std::vector<splitmr::SortKey> keys;
  std::optional<char> separator;
  // --by: one of `keys` gives the ordering of each.
  std::optional<splitmr::Fields> fields;
  std::vector<std::string> names;
  splitmr::NumberStyle style;

  bool is_unique = false;  // -u

  // Buffers. Each task has its own copy of the job, so even a const function may use them.
  mutable std::string bytes;
  mutable splitmr::Cells cells;

  // A key's bytes cannot be turned back into text.
  static std::string describe_key(std::string_view /*key*/) { return "(a sort key)"; }

  // They last until the next call. Under -u and --by, the last says whether the record
  // lacks a field.
  std::string& bytes_of(const splitmr::Record& record, const splitmr::TaskHandle& out) const {
    bytes.clear();
    if (!fields) {
      for (const splitmr::SortKey& key : keys)
        key.ordering.append(bytes, key.text_in(record.whole(), separator));
      return bytes;
    }
    try {
      fields->read(record, cells);
      fields->count_lacking(cells, out);
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const splitmr::Ordering& ordering = keys[i].ordering;
        if (ordering.number != 0) {
          ordering.append(bytes, style.read(cells[i], names[i], cells.may_be_typed()));
        } else {
          ordering.append(bytes, keys[i].text_in(cells[i], {}));
        }
      }
      if (is_unique) bytes += cells.lacks_any() ? '\1' : '\0';
    } catch (const splitmr::BadRecord& error) {
      splitmr::refuse_record(*out.task().chunk->file, record.offset, error);
    }
    return bytes;
  }
};

// Lines whose keys tie are in the order of their bytes. So the line can be the end of its own key.
struct SortThenByLine : SortKeys {
  using Key = std::string_view;
  using Value = std::size_t;  // where the line starts
  static constexpr auto partition = splitmr::by_range;

  void map(const splitmr::Record& record, splitmr::Emitter<SortThenByLine>& out) const {
    const std::size_t start = bytes_of(record, out).size();
    out.emit(bytes.append(record.whole()), start);
  }

  void reduce(Key key, splitmr::Values<SortThenByLine>& starts, splitmr::Output& out) const {
    for (const Value start : starts) out.write(key.substr(start));
  }
};

// Lines whose keys tie stay in input order, since values do.
struct StableSort : SortKeys {
  using Key = std::string_view;
  using Value = std::string_view;
  static constexpr auto partition = splitmr::by_range;

  void map(const splitmr::Record& record, splitmr::Emitter<StableSort>& out) const {
    out.emit(bytes_of(record, out), record.whole());
  }

  void reduce(Key key, splitmr::Values<StableSort>& lines, splitmr::Output& out) const {
    // Records that lack a field are not known to be the same, so all of them are kept.
    const bool keeps_one = is_unique && (!fields || key.back() == '\0');
    for (const Value line : lines) {
      out.write(line);
      if (keeps_one) break;
    }
  }
};
