// `splitmr count`: word count by other keys, with totals.
#pragma once

#include <splitmr/decimal.h>
#include <splitmr/splitmr.h>
#include <splitmr/table.h>

#include <climits>

// What both jobs below share: from a record to its key, and from a key to its row.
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

  // Buffers. Each task has its own copy of the job, so even a const function may use them.
  mutable splitmr::Cells cells;
  mutable std::string key_text;
  mutable std::vector<std::string> texts;
  mutable std::vector<splitmr::Field> row;

  // Fills `cells`, calls `use` with the record's key, and gives any error the record's place.
  template <class Use>
  [[gnu::always_inline]] void read(const splitmr::Record& record, const splitmr::TaskHandle& out,
                                   const Use& use) const try {
    if (!fields.read(record, cells)) {
      ++out.counter("COUNT", "RECORDS_WITH_NO_MATCH");
      return;
    }
    fields.count_lacking(cells, out);
    use(key_fields == 1  ? cells[0]
        : key_fields > 1 ? splitmr::join_key(cells, key_fields, key_text)
        : totals.empty() ? record.whole()
                         : "");
  } catch (const splitmr::BadRecord& error) {
    splitmr::refuse_record(*out.task().chunk->file, record.offset, error.what());
  }

  void write(std::string_view key, std::int64_t rows,
             std::span<const splitmr::DecimalTotals> numbers, splitmr::Output& out) const {
    row.clear();
    if (key_fields > 1) {
      splitmr::split_key(key, key_text,
                         [&](std::string_view cell) { row.emplace_back().text = cell; });
    } else if (key_fields == 1 || totals.empty()) {
      row.emplace_back().text = key;
    }
    texts.assign(1, std::to_string(rows));
    for (const Total& total : totals) texts.push_back((numbers[total.field].*total.text)());
    for (const std::string& text : texts) row.emplace_back() = {.text = text, .is_number = true};
    out.write_row(row);
  }
};

// With no totals.
struct CountRows : Counting {
  using Key = std::string_view;
  using Value = std::int64_t;
  static constexpr auto fold = splitmr::sum;

  [[gnu::always_inline]] void map(const splitmr::Record& record,
                                  splitmr::Emitter<CountRows>& out) const {
    read(record, out, [&](std::string_view key) { out.emit(key, 1); });
  }

  void map_many(splitmr::ManyRecords& records, splitmr::Emitter<CountRows>& out) const {
    records.for_each([&](const splitmr::Record& record) { map(record, out); }, fields.separator());
  }

  void reduce(Key key, splitmr::Values<CountRows>& rows, splitmr::Output& out) const {
    if (out.would_keep(rows.front())) write(key, rows.front(), {}, out);
  }
};

// A total must not depend on the order of its numbers, so they are added as integers. Those that
// have one exponent share a key, such as ("Oslo", field 0, -2) for 12.50, and are folded. The
// reduce then joins the few totals of each field, in as many digits as that takes.
struct CountTotals : Counting {
  // The key, the field, the exponent, and the number itself if it is too long to fold.
  using Key = std::tuple<std::string_view, int, int, std::string_view>;
  // How many, the two halves of the sum, the least and the greatest.
  using Value = std::tuple<std::int64_t, std::int64_t, std::uint64_t, std::int64_t, std::int64_t>;
  static constexpr int group_by = 1;

  static constexpr int no_number = INT_MAX;  // as an exponent

  mutable std::vector<splitmr::DecimalTotals> numbers;  // of each totalled field

  static __int128_t sum_of(const Value& value) {
    return __int128_t{get<1>(value)} << 64 | get<2>(value);
  }

  static Value fold(const Value& a, const Value& b) {
    const __int128_t sum = sum_of(a) + sum_of(b);
    return {get<0>(a) + get<0>(b), sum >> 64, sum, std::min(get<3>(a), get<3>(b)),
            std::max(get<4>(a), get<4>(b))};
  }

  [[gnu::always_inline]] void map(const splitmr::Record& record,
                                  splitmr::Emitter<CountTotals>& out) const {
    read(record, out, [&](std::string_view key) {
      for (std::size_t field = 0; field < totalled.size(); ++field) {
        const std::string_view cell = cells[key_fields + field];
        const splitmr::QuickDecimal number = splitmr::parse_quickly(cell, style.point);
        if (number.is_known && style.missing.empty()) [[likely]] {
          out.emit({key, field, number.exponent, ""}, one(number.digits));
        } else {
          map_unusual_number(key, field, cell, out);
        }
      }
    });
  }

  static Value one(std::int64_t digits) { return {1, digits >> 63, digits, digits, digits}; }

  [[gnu::noinline]] void map_unusual_number(std::string_view key, std::size_t field,
                                            std::string_view cell,
                                            splitmr::Emitter<CountTotals>& out) const {
    const std::optional<splitmr::Decimal> number = style.read(cell, totalled[field]);
    const bool is_short = number && number->is_short();
    out.emit({key, field,
              !number    ? no_number
              : is_short ? number->exponent
                         : 0,
              number && !is_short ? cell : ""},
             one(is_short ? number->digits : 0));
  }

  [[gnu::flatten]] void map_many(splitmr::ManyRecords& records,
                                 splitmr::Emitter<CountTotals>& out) const {
    if (key_fields == 0) out.emit({"", 0, no_number, ""}, {});  // so that no rows at all are 0 rows
    records.for_each([&](const splitmr::Record& record) { map(record, out); }, fields.separator());
  }

  void reduce(const Key& key, splitmr::Values<CountTotals>& values, splitmr::Output& out) const {
    std::int64_t rows = 0;
    numbers.resize(totalled.size());
    for (splitmr::DecimalTotals& each : numbers) each.clear();
    for (const Value& value : values) {
      const auto& [text, field, exponent, long_number] = values.key();
      if (field == 0) rows += get<0>(value);
      if (!long_number.empty()) {
        numbers[field].add(get<0>(value), *splitmr::parse_decimal(long_number, style.point));
      } else if (exponent != no_number) {
        numbers[field].add(get<0>(value), sum_of(value), get<3>(value), get<4>(value), exponent);
      }
    }
    if (out.would_keep(rows)) write(get<0>(key), rows, numbers, out);
  }
};
