// The fields of records that are JSON. They are named by paths, such as user.city.
#pragma once

#include <splitmr/table.h>

#include "tables/field_names.h"
#include "tables/json_fields.h"

namespace splitmr {

struct JsonTable : Table {
  JsonTable() { has_types = true; }

  void pick(std::string_view record, std::span<std::string_view> cells,
            std::string& scratch) const override {
    read_json(record, paths, cells, scratch);
  }

  std::string field(std::string_view record, std::string_view name) const override {
    const std::string path = FieldName(name).spelling_in(names, folded_names);
    std::string_view cell;
    std::string scratch;
    read_json(record, {&path, 1}, {&cell, 1}, scratch);
    return std::string(cell);
  }

  std::string_view suffix() const override { return ".jsonl"; }
  std::string layout() const override { return "JSON"; }
  std::string describe_fields() const override { return "The first lines have: " + list_of(names); }

  std::vector<std::string> folded_names;  // for matching names in any letter case
  std::vector<std::string> paths;         // how this file spells each of TableOptions::fields
  std::uint64_t data_start = 0;           // the offset at which its records begin
};

}  // namespace splitmr
