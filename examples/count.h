// `splitmr count`: word count by other keys, with totals.
#pragma once

#include <splitmr/decimal.h>
#include <splitmr/sort_keys.h>
#include <splitmr/splitmr.h>
#include <splitmr/table.h>

#include <climits>

// What both jobs below share: from a record to its key, and from a key to its row.
struct Counting {
  struct Total {
    std::size_t field;                                    // among `totalled`, or `distinct`
    std::string (splitmr::DecimalTotals::*text)() const;  // null for --distinct
  };

  splitmr::Fields fields;             // the key's, then `totalled`, then `distinct`
  std::size_t key_fields = 0;         // 0: the whole record, or no key if there are totals
  std::vector<std::string> totalled;  // the names of the fields that hold numbers
  std::size_t distinct = 0;           // how many fields have their different values counted
  std::vector<Total> totals;
  splitmr::NumberStyle style;
  std::int64_t min_count = 0;
  std::optional<std::size_t> order;  // which of `totals` ranks the rows, if not their count

  // Buffers. Each task has its own copy of the job, so even a const function may use them.
  mutable splitmr::Cells cells;
  mutable std::string key_text;
  mutable std::vector<std::string> texts;
  mutable std::vector<splitmr::Field> row;
  mutable std::string rank;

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
    splitmr::refuse_record(*out.task().chunk->file, record.offset, error);
  }

  std::string describe_key(std::string_view key) const {
    if (key_fields <= 1) return std::string(key);
    std::string text;
    std::string buffer;
    splitmr::split_key(key, buffer, [&](std::string_view cell) { text.append(cell) += ' '; });
    return text.substr(0, text.size() - 1);
  }

  // `text_of` gives the text of a Total.
  void write(std::string_view key, std::int64_t rows, const auto& text_of,
             splitmr::Output& out) const {
    if (rows < min_count || !out.would_keep(rows)) return;
    if (order) {
      rank.clear();
      splitmr::Ordering{.is_reversed = true}.append(
          rank, splitmr::NumberStyle().read(text_of(totals[*order]), "of --order"));
      if (!out.would_keep(rank)) return;
    }
    row.clear();
    if (key_fields > 1) {
      splitmr::split_key(key, key_text,
                         [&](std::string_view cell) { row.emplace_back().text = cell; });
    } else if (key_fields == 1 || totals.empty()) {
      row.emplace_back().text = key;
    }
    texts.assign(1, std::to_string(rows));
    for (const Total& total : totals) texts.push_back(text_of(total));
    for (const std::string& text : texts) row.emplace_back() = {.text = text, .is_number = true};
    out.write_row(row, rank);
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
    const auto no_totals = [](const Total& /*total*/) { return std::string(); };
    write(key, rows.front(), no_totals, out);
  }
};

// A total must not depend on the order of its numbers, so they are added as integers. Those that
// have one exponent share a key, such as ("Oslo", field 0, -2) for 12.50, and are folded. The
// reduce then joins the few totals of each field, in as many digits as that takes.
//
// Under --distinct, each value is part of a key too. The shuffle then removes its copies, however
// many values there are, and the reduce counts what is left.
//
// Only --min, --max and --distinct need `is_general`. Without it, a key and its value fit one line
// of the cache (count-csv-many in bench/).
template <bool is_general>
struct CountTotals : Counting {
  // The key, the field and the exponent; then a distinct value, or a number too long to fold.
  using Key =
      std::conditional_t<is_general, std::tuple<std::string_view, int, int, std::string_view>,
                         std::tuple<std::string_view, int, int>>;
  // How many, and the two halves of the sum; then the least and the greatest.
  using Sum = std::tuple<std::int64_t, std::int64_t, std::uint64_t>;
  using All = std::tuple<std::int64_t, std::int64_t, std::uint64_t, std::int64_t, std::int64_t>;
  using Value = std::conditional_t<is_general, All, Sum>;
  static constexpr int group_by = 1;

  static constexpr int no_number = INT_MAX;  // as an exponent

  mutable std::vector<splitmr::DecimalTotals> numbers;  // of each totalled field
  mutable std::vector<std::int64_t> distinct_counts;

  std::string describe_key(const Key& key) const { return Counting::describe_key(get<0>(key)); }

  static Key make_key(std::string_view key, int field, int exponent,
                      [[maybe_unused]] std::string_view text = "") {
    if constexpr (is_general)
      return {key, field, exponent, text};
    else
      return {key, field, exponent};
  }
  static std::string_view text_in([[maybe_unused]] const Key& key) {
    if constexpr (is_general)
      return get<3>(key);
    else
      return "";
  }

  static __int128_t sum_of(const Value& value) {
    return __int128_t{get<1>(value)} << 64 | get<2>(value);
  }

  static Value make_value(std::int64_t count, __int128_t sum, std::int64_t least,
                          std::int64_t greatest) {
    if constexpr (is_general)
      return {count, sum >> 64, sum, least, greatest};
    else
      return {count, sum >> 64, sum};
  }
  static Value one(std::int64_t digits) { return make_value(1, digits, digits, digits); }

  // Without --min and --max, only infinities need extremes. Their digits are 1 or -1, so the sum
  // shows those.
  static std::pair<std::int64_t, std::int64_t> extremes_of(const Value& value) {
    if constexpr (is_general)
      return {get<3>(value), get<4>(value)};
    else
      return {sum_of(value) == get<0>(value) ? 1 : -1, sum_of(value) == -get<0>(value) ? -1 : 1};
  }

  static Value fold(const Value& a, const Value& b) {
    return make_value(get<0>(a) + get<0>(b), sum_of(a) + sum_of(b),
                      std::min(extremes_of(a).first, extremes_of(b).first),
                      std::max(extremes_of(a).second, extremes_of(b).second));
  }

  [[gnu::always_inline]] void map(const splitmr::Record& record,
                                  splitmr::Emitter<CountTotals>& out) const {
    read(record, out, [&](std::string_view key) {
      for (std::size_t field = 0; field < totalled.size(); ++field) {
        const std::string_view cell = cells[key_fields + field];
        const splitmr::QuickDecimal number = splitmr::parse_quickly(cell, style.point);
        if (number.is_known && style.missing.empty()) [[likely]] {
          out.emit(make_key(key, field, number.exponent), one(number.digits));
        } else {
          map_unusual_number(key, field, cell, out);
        }
      }
      if (distinct > 0) map_distinct(key, out);
    });
  }

  [[gnu::noinline]] void map_distinct(std::string_view key,
                                      splitmr::Emitter<CountTotals>& out) const {
    for (std::size_t field = totalled.size(); field < totalled.size() + distinct; ++field)
      out.emit(make_key(key, field, no_number, cells[key_fields + field]), one(0));
  }

  [[gnu::noinline]] void map_unusual_number(std::string_view key, std::size_t field,
                                            std::string_view cell,
                                            splitmr::Emitter<CountTotals>& out) const {
    const std::optional<splitmr::Decimal> number =
        style.read(cell, totalled[field], cells.may_be_typed());
    if (!number) return out.emit(make_key(key, field, no_number), one(0));
    if (number->is_short())
      return out.emit(make_key(key, field, number->exponent), one(number->digits));
    if (is_general) return out.emit(make_key(key, field, 0, cell), one(0));
    // A long number is the sum of pieces of its digits. Only the lowest piece counts as a row,
    // since DecimalTotals needs a count with what it is given first.
    constexpr int piece = splitmr::Decimal::most_short_digits;
    std::string digits = std::string(number->whole).append(number->fraction);
    for (int place = 0; !digits.empty(); place += piece) {
      const std::size_t start = std::max<int>(std::ssize(digits) - piece, 0);
      const std::int64_t sum = std::stoll(digits.substr(start)) * (number->is_negative ? -1 : 1);
      out.emit(make_key(key, field, number->exponent + place),
               make_value(place == 0 ? 1 : 0, sum, 0, 0));
      digits.resize(start);
    }
  }

  [[gnu::flatten]] void map_many(splitmr::ManyRecords& records,
                                 splitmr::Emitter<CountTotals>& out) const {
    if (key_fields == 0)
      out.emit(make_key("", 0, no_number), {});  // so that no rows at all are 0 rows
    records.for_each([&](const splitmr::Record& record) { map(record, out); }, fields.separator());
  }

  void reduce(const Key& key, splitmr::Values<CountTotals>& values, splitmr::Output& out) const {
    std::int64_t rows = 0;
    numbers.resize(totalled.size());
    for (splitmr::DecimalTotals& each : numbers) each.clear();
    distinct_counts.assign(distinct, 0);
    for (const Value& value : values) {
      const int field = get<1>(values.key());
      const int exponent = get<2>(values.key());
      const std::string_view text = text_in(values.key());
      if (field == 0) rows += get<0>(value);
      if (field >= std::ssize(totalled)) {
        distinct_counts[field - totalled.size()] += text.empty() ? 0 : 1;
      } else if (!text.empty()) {
        if (const auto number = style.read(text, "")) numbers[field].add(get<0>(value), *number);
      } else if (exponent != no_number) {
        const auto [least, greatest] = extremes_of(value);
        numbers[field].add(get<0>(value), sum_of(value), least, greatest, exponent);
      }
    }
    const auto text_of = [&](const Total& total) {
      return total.text != nullptr ? (numbers[total.field].*total.text)()
                                   : std::to_string(distinct_counts[total.field]);
    };
    write(get<0>(key), rows, text_of, out);
  }
};
