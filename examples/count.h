// `splitmr count`: word count by other keys, with totals.
//
// A total must not depend on the order of its numbers, so they are added as integers. Those that
// have one exponent share a key, such as ("Oslo", field 0, -2) for 12.50, and are folded. The
// reduce then joins the few totals of each field, in as many digits as that takes.
#pragma once

#include <splitmr/decimal.h>
#include <splitmr/splitmr.h>
#include <splitmr/table.h>

#include <climits>

struct Counting {
  struct Total {
    std::size_t field;  // among `totalled`
    std::string (splitmr::DecimalTotals::*text)() const;
  };

  splitmr::Fields fields;             // the key's, then those that are totalled
  std::size_t key_fields = 0;         // 0: the whole record, or no key if there are totals
  std::vector<std::string> totalled;  // their names
  std::vector<Total> totals;
  splitmr::NumberStyle style;

  // Calls `use` with the record's key and cells, and gives any error the record's place.
  template <class Use>
  [[gnu::always_inline]] void read(const splitmr::Record& record, splitmr::Cells& cells,
                                   std::string& room, const splitmr::TaskHandle& out,
                                   const Use& use) const {
    try {
      if (!fields.read(record, cells)) {
        ++out.counter("COUNT", "RECORDS_WITH_NO_MATCH");
        return;
      }
      fields.count_lacking(cells, out);
      use(key_fields == 1  ? cells[0]
          : key_fields > 1 ? join(cells, room)
          : totals.empty() ? record.whole()
                           : "");
    } catch (const splitmr::BadRecord& error) {
      splitmr::refuse_record(*out.task().chunk->file, record.offset, error.what());
    }
  }

  // A 0 ends each field, and a 1 escapes both of those, so keys are in the order of their fields.
  [[gnu::noinline]] std::string_view join(const splitmr::Cells& cells, std::string& key) const {
    key.clear();
    for (std::size_t i = 0; i < key_fields; ++i) {
      for (const char c : cells[i]) {
        if (c == 0 || c == 1) key += '\1';
        key += c == 0 || c == 1 ? static_cast<char>(c + 1) : c;
      }
      key += '\0';
    }
    return key;
  }

  void write(std::string_view key, std::int64_t rows,
             std::span<const splitmr::DecimalTotals> numbers, splitmr::Output& out) const {
    std::vector<std::string> texts(key_fields > 1 ? 1 : 0);
    if (key_fields == 1 || (key_fields == 0 && totals.empty())) texts.emplace_back(key);
    for (std::size_t i = 0; key_fields > 1 && i + 1 < key.size(); ++i) {
      if (key[i] == 0) {
        texts.emplace_back();
      } else {
        texts.back() += key[i] == 1 ? static_cast<char>(key[++i] - 1) : key[i];
      }
    }
    const std::size_t first_number = texts.size();
    texts.push_back(std::to_string(rows));
    for (const Total& total : totals) texts.push_back((numbers[total.field].*total.text)());
    std::vector<splitmr::Field> row;
    row.reserve(texts.size());
    for (const std::string& text : texts) row.push_back({text, row.size() >= first_number});
    out.write_row(row);
  }
};

// With no totals.
struct CountRows : Counting {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  void map(const splitmr::Record& record, splitmr::Emitter<CountRows>& out) const {
    splitmr::Cells cells;
    std::string room;
    read(record, cells, room, out, [&](std::string_view key) { out.emit(key, 1); });
  }

  [[gnu::flatten]] void map_many(splitmr::ManyRecords& records,
                                 splitmr::Emitter<CountRows>& out) const {
    splitmr::Cells cells;
    std::string room;
    const auto emit = [&](std::string_view key) { out.emit(key, 1); };
    records.for_each([&](const splitmr::Record& record) { read(record, cells, room, out, emit); },
                     fields.separator());
  }

  void reduce(Key key, splitmr::Values<CountRows>& rows, splitmr::Output& out) const {
    write(key, rows.front(), {}, out);
  }
};

struct CountTotals : Counting {
  // The key, the field, the exponent, and the number itself if it is too long to fold.
  using Key = std::tuple<std::string_view, int, int, std::string_view>;
  // How many, the two halves of the sum, the least and the greatest.
  using Value = std::tuple<std::int64_t, std::int64_t, std::uint64_t, std::int64_t, std::int64_t>;
  static constexpr int group_by = 1;

  static constexpr int no_number = INT_MAX;  // as an exponent

  static __int128_t sum_of(const Value& value) {
    return __int128_t{get<1>(value)} << 64 | get<2>(value);
  }

  static Value fold(const Value& a, const Value& b) {
    const __int128_t sum = sum_of(a) + sum_of(b);
    return {get<0>(a) + get<0>(b), sum >> 64, sum, std::min(get<3>(a), get<3>(b)),
            std::max(get<4>(a), get<4>(b))};
  }

  template <class Emit>
  [[gnu::always_inline]] void map_one(const splitmr::Record& record, splitmr::Cells& cells,
                                      std::string& room, splitmr::Emitter<CountTotals>& out,
                                      const Emit& emit) const {
    read(record, cells, room, out, [&](std::string_view key) {
      for (std::size_t i = 0, count = totalled.size(); i < count; ++i) {
        const std::string_view cell = cells[key_fields + i];
        splitmr::QuickDecimal number = splitmr::parse_quickly(cell, style.point);
        if (!number.is_known || !style.missing.empty()) [[unlikely]] {
          number = parse_or_emit(key, i, cell, out);
          if (!number.is_known) continue;
        }
        const std::int64_t digits = number.digits;
        emit(key, static_cast<int>(i), number.exponent,
             Value{1, digits >> 63, digits, digits, digits});
      }
    });
  }

  [[gnu::noinline]] splitmr::QuickDecimal parse_or_emit(std::string_view key, std::size_t field,
                                                        std::string_view cell,
                                                        splitmr::Emitter<CountTotals>& out) const {
    const std::optional<splitmr::Decimal> number = style.read(cell, totalled[field]);
    if (!number) return {0, no_number, true};
    if (number->is_short()) return {number->digits, number->exponent, true};
    out.emit({key, field, 0, cell}, {1, 0, 0, 0, 0});
    return {};
  }

  [[gnu::noinline]] void map(const splitmr::Record& record,
                             splitmr::Emitter<CountTotals>& out) const {
    splitmr::Cells cells;
    std::string room;
    map_one(record, cells, room, out,
            [&](std::string_view key, int field, int exponent, const Value& value) {
              out.emit({key, field, exponent, ""}, value);
            });
  }

  // The same, but totals are kept under the key's plain text for as long as there are few.
  [[gnu::flatten]] void map_many(splitmr::ManyRecords& records,
                                 splitmr::Emitter<CountTotals>& out) const {
    if (key_fields == 0) out.emit({"", 0, no_number, ""}, {});  // so that no rows at all are 0 rows
    if (!out.may_fold())
      return records.for_each([&](const splitmr::Record& record) { map(record, out); });
    splitmr::Subtotals<CountTotals> subtotals(
        [&](std::string_view key, std::uint64_t kind, const Value& total) {
          out.emit({key, static_cast<int>(kind >> 32), static_cast<int>(kind), ""}, total);
        });
    const auto emit = [&](std::string_view key, std::uint64_t field, std::uint32_t exponent,
                          const Value& value) {
      subtotals.add(key, field << 32 | exponent, value);
    };
    splitmr::Cells cells;
    std::string room;
    records.for_each(
        [&](const splitmr::Record& record) { map_one(record, cells, room, out, emit); },
        fields.separator());
    subtotals.flush();
  }

  void reduce(const Key& key, splitmr::Values<CountTotals>& values, splitmr::Output& out) const {
    std::int64_t rows = 0;
    std::vector<splitmr::DecimalTotals> numbers(totalled.size());
    for (const Value& value : values) {
      const auto& [text, field, exponent, long_number] = values.key();
      if (field == 0) rows += get<0>(value);
      if (!long_number.empty()) {
        numbers[field].add(get<0>(value), *splitmr::parse_decimal(long_number, style.point));
      } else if (exponent != no_number) {
        numbers[field].add(get<0>(value), sum_of(value), get<3>(value), get<4>(value), exponent);
      }
    }
    write(get<0>(key), rows, numbers, out);
  }
};
