// Each file as a bar, with the arithmetic or the codec that decided its cuts.
#include <fmt/format.h>
#include <splitmr/printable.h>

#include "cli/views/views.h"
#include "laboratory/report/plan_view.h"

namespace splitmr::cli {
namespace {

constexpr std::size_t most_files = 20;  // Of more than this, only the largest are drawn.
constexpr std::size_t largest_files = 10;
constexpr std::size_t bar_width = 60;

std::size_t column_of(std::uint64_t offset, const InputFile& file) {
  return std::min(static_cast<std::size_t>(__uint128_t{offset} * bar_width / file.size), bar_width);
}

// Fills the columns of the bytes from `start` to `end`.
void paint(std::string& bar, std::uint64_t start, std::uint64_t end, const InputFile& file,
           char with) {
  for (std::size_t i = column_of(start, file); i < column_of(end, file); ++i) bar[i] = with;
}

std::string bar_of(const FileCuts& cuts) {
  if (cuts.pieces.size() < cuts.chunks) {
    return fmt::format("[{}]  too many cuts to draw", std::string(bar_width, '|'));
  }
  const InputFile& file = *cuts.file;
  std::string bar(bar_width, cuts.is_whole ? '#' : '=');
  std::string legend;
  for (const FileCuts::Piece& piece : cuts.pieces) {
    if (!piece.is_empty) continue;
    paint(bar, piece.start, piece.start + piece.length, file, '.');
    legend = "  . is an empty map";
  }
  if (cuts.slop > 0) {
    paint(bar, file.size - cuts.slop, file.size, file, '+');
    legend += fmt::format("  + is {} of slop", count_of(cuts.slop, "byte"));
  }
  for (const FileCuts::Piece& piece : cuts.pieces) {
    if (piece.start > 0) bar[column_of(piece.start, file)] = '|';
  }
  return fmt::format("[{}]{}", bar, legend);
}

std::string bar_of(const RowGroups& groups, const InputFile& file, const std::string& detail) {
  if (groups.count() > bar_width / 2)
    return fmt::format("[{}]  {}, too many to draw", std::string(bar_width, 'o'), detail);
  std::string bar(bar_width, ' ');
  for (std::uint64_t i = 0; i < groups.count(); ++i) {
    paint(bar, groups[i].start, groups[i].start + groups[i].length, file, '-');
    if (i > 0) bar[column_of(groups[i].start, file)] = '|';
  }
  for (std::uint64_t i = 0; i < groups.count(); ++i)
    bar[column_of(groups[i].midpoint(), file)] = 'o';
  return fmt::format("[{}]  {}; o is a midpoint", bar, detail);
}

}  // namespace

void print_cuts(const JobPlan& job, const ParquetLayout& layout, Printer& out) {
  const bool are_many = job.splits.files().size() > most_files;
  const PlanView view(job, layout, are_many ? largest_files : most_files, bar_width / 2);
  if (are_many) {
    for (const auto& [kind, tally] : view.by_kind) {
      out.print(fmt::format("{:>15} {:>11} {:>19}   {}\n", count_of(tally.files, "file"),
                            byte_size(tally.bytes), count_of(tally.chunks, view.unit), kind));
    }
    out.print(fmt::format("\nthe {} largest files:\n", largest_files));
  }
  for (const FileCuts& cuts : view.files) {
    out.print(fmt::format("{}  {}: {}\n", printable(cuts.file->path), cuts.detail,
                          count_of(cuts.chunks, view.unit)));
    if (cuts.file->size == 0) continue;
    out.print(fmt::format("  {}\n", bar_of(cuts)));
    if (cuts.row_groups)
      out.print(fmt::format("  {}\n", bar_of(*cuts.row_groups, *cuts.file, cuts.row_group_detail)));
  }
}

}  // namespace splitmr::cli
