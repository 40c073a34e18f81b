// Hadoop's NLineInputFormat: a fixed number of lines to each map. Its planner must read the files.
#include <fmt/core.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include "input_formats/text_format.h"

namespace splitmr {
namespace {

class NLineFormat : public TextFormat {
 public:
  // A Hadoop quirk: this format ignores the record delimiter.
  NLineFormat(const LineOptions& lines, std::uint64_t per_map)
      : TextFormat({.max_length = lines.max_length}), per_map_(per_map) {}

  std::string_view name() const override { return "nline"; }

  bool can_split(const InputFile& file) const override { return file.is_plain(); }

  void add_splits(Plan& plan) const override {
    ReadContext context;
    for (const InputFile& file : plan.files()) {
      if (can_split(file) && !plan.options().no_split) {
        add_groups_of_lines(plan, file, context);
      } else {
        plan.add({&file, 0, file.size});
      }
    }
  }

 private:
  // A line belongs to the split that holds the byte before it, so each split starts one byte early.
  void add_groups_of_lines(Plan& plan, const InputFile& file, ReadContext& context) const {
    const LineOptions every_line;
    LineReader reader({&file, 0, file.size}, context, every_line);
    for (std::uint64_t begin = 0; begin < file.size;) {
      Record line;
      std::uint64_t lines = 0;
      while (lines < per_map_ && reader.next(line)) ++lines;
      const std::uint64_t end = lines < per_map_ ? file.size : std::min(reader.offset(), file.size);
      const std::uint64_t start = begin == 0 ? 0 : begin - 1;
      plan.add({&file, start, end - 1 - start, begin == 0});
      begin = end;
      if (plan.maps() > max_maps) {
        throw UsageError(
            fmt::format("{} per map gives more than {} maps, the most that a job may have. Raise "
                        "mapreduce.input.lineinputformat.linespermap.",
                        count_of(per_map_, "line"), with_commas(max_maps)));
      }
    }
  }

  std::uint64_t per_map_;
};

}  // namespace

std::shared_ptr<const InputFormat> nline_format(const LineOptions& lines, std::uint64_t per_map) {
  return std::make_shared<NLineFormat>(lines, per_map);
}

}  // namespace splitmr
