// For a job's map_many(), which is given a whole slice, and so can keep things from record to
// record.
#pragma once

#include <splitmr/detail/program.h>
#include <splitmr/detail/short_rows.h>
#include <splitmr/lines.h>

namespace splitmr {

class ManyRecords {
 public:
  explicit ManyRecords(MapInput& input) : input_(input) {}

  // Given Fields::separator(), it finds the fields of plain text along with its lines.
  template <class Visit>
  void for_each(const Visit& visit, std::optional<Dialect> separator = {}) {
    if (!input_.has_blocks()) {
      for (Record record; input_.next(record);) visit(std::as_const(record));
      return;
    }
    detail::ShortRows rows(separator.value_or(Dialect()));
    for (LineBlock block; input_.next_block(block);) {
      for (std::string_view rest = block.text; !rest.empty();) {
        Record record{block.offset + (rest.data() - block.text.data())};
        if (!separator || !rows.take(rest, record)) record.text = take_line(rest);
        visit(std::as_const(record));
      }
    }
  }

 private:
  MapInput& input_;
};

}  // namespace splitmr
