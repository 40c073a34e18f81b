// Rows for other programs to load.
#include <fmt/format.h>
#include <splitmr/codec.h>
#include <splitmr/decimal.h>
#include <splitmr/detail/json.h>
#include <splitmr/detail/short_text.h>
#include <splitmr/output_format.h>

#include <algorithm>
#include <atomic>

namespace splitmr {
namespace {

// Nearly all text has no byte that either format must escape or quote.
bool is_plain(const Field& field) {
  const auto is_special = [](Bytes16 b) {
    return ((b >= 0) & (b < ' ')) | (b == '\\') | (b == '"') | (b == ',') | (b == ';');
  };
  return field.is_number || find_byte(field.text, is_special) == field.text.size();
}

class EscapedOutput final : public OutputFormat {
 public:
  void append_row(std::string& text, std::span<const Field> fields) const override {
    for (const Field& field : fields) {
      if (&field != fields.data()) text += '\t';
      if (is_plain(field)) {
        text += field.text;
        continue;
      }
      for (const char c : field.text) {
        const char letter = c == '\t' ? 't' : c == '\n' ? 'n' : c == '\r' ? 'r' : c;
        if (letter != c || c == '\\') text += '\\';
        text += letter;
      }
    }
  }
};

class CsvOutput final : public TableOutput {
 public:
  CsvOutput(std::vector<std::string> columns, bool is_for_spreadsheets)
      : columns_(std::move(columns)), is_for_spreadsheets_(is_for_spreadsheets) {}

  void append_row(std::string& text, std::span<const Field> fields) const override {
    const char separator = is_for_spreadsheets_ ? ',' : '\t';
    for (const Field& field : fields) {
      if (&field != fields.data()) text += separator;
      // A spreadsheet of another locale may cut at a semicolon or a tab.
      const bool needs_quotes = !is_plain(field) && std::ranges::any_of(field.text, [&](char c) {
        return c == separator || c == '"' || c == '\n' || c == '\r' || c == '\t' ||
               (c == ';' && is_for_spreadsheets_);
      });
      if (needs_quotes) text += '"';
      if (is_for_spreadsheets_ && !field.is_number && looks_like_formula(field.text)) {
        has_guarded_ = true;
        text += '\'';
      }
      if (!needs_quotes) text += field.text;
      for (const char c : needs_quotes ? field.text : "") text.append(c == '"' ? 2 : 1, c);
      if (needs_quotes) text += '"';
    }
  }

  std::string header() const override {
    std::vector<Field> names;
    names.reserve(columns_.size());
    for (const std::string& name : columns_) names.push_back({name});
    std::string text;
    append_row(text, names);
    return text + "\n";
  }

  bool has_guarded() const override { return has_guarded_; }

 private:
  static bool looks_like_formula(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \n");
    return first != text.npos && std::string_view("=+-@\t\r").find(text[first]) != text.npos &&
           (text[first] == '\t' || !parse_decimal(text));
  }

  std::vector<std::string> columns_;
  bool is_for_spreadsheets_;
  mutable std::atomic<bool> has_guarded_ = false;
};

class JsonOutput final : public TableOutput {
 public:
  explicit JsonOutput(std::vector<std::string> columns) : columns_(std::move(columns)) {
    for (const std::string& column : columns_) {
      const std::string member = member_of(column, "");
      starts_.push_back(member.substr(0, member.size() - 2));
    }
  }

  void append_row(std::string& text, std::span<const Field> fields) const override {
    const auto needs_escape = [](Bytes16 b) {
      return (b < ' ') | (b == 127) | (b == '"') | (b == '\\');
    };
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const auto& [value, is_number] = fields[i];
      text += i == 0 ? '{' : ',';
      if (is_number) {
        text.append(starts_.at(i)).append(value.empty() ? "null" : value);
      } else if (find_byte(value, needs_escape) == value.size()) {
        text.append(starts_.at(i)).append(1, '"').append(value).append(1, '"');
      } else {
        text += member_of(columns_.at(i), value);
      }
    }
    text += '}';
  }

 private:
  // "name":"value", and its NAME_hex if it needs one.
  static std::string member_of(std::string_view name, std::string_view value) {
    std::string object;
    JsonWriter([&](std::string_view more) { object += more; }).object().text(name, value);
    return object.substr(1);
  }

  std::vector<std::string> columns_;
  std::vector<std::string> starts_;  // "name": for each
};

}  // namespace

std::shared_ptr<const OutputFormat> escaped_output() { return std::make_shared<EscapedOutput>(); }

std::shared_ptr<const TableOutput> table_output(std::string_view path,
                                                std::vector<std::string> columns) {
  // A program that loads two columns of one name keeps only one.
  for (auto column = columns.begin(); column != columns.end(); ++column) {
    const std::string name = *column;
    for (int n = 2; std::find(columns.begin(), column, *column) != column; ++n)
      *column = fmt::format("{}_{}", name, n);
  }
  path = without_codec_suffix(path);
  if (has_suffix(path, ".jsonl") || has_suffix(path, ".ndjson"))
    return std::make_shared<JsonOutput>(std::move(columns));
  if (!has_suffix(path, ".csv") && !has_suffix(path, ".tsv")) return nullptr;
  return std::make_shared<CsvOutput>(std::move(columns), has_suffix(path, ".csv"));
}

}  // namespace splitmr
