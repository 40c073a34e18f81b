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

std::string bar_of(const FileCuts& cuts) {
  if (cuts.pieces.size() < cuts.chunks) {
    return fmt::format("[{}]  too many cuts to draw", std::string(bar_width, '|'));
  }
  const auto column = [&](std::uint64_t offset) {
    return static_cast<std::size_t>(__uint128_t{offset} * bar_width / cuts.file->size);
  };
  std::string bar(bar_width, cuts.is_whole ? '#' : '=');
  if (cuts.slop > 0) {
    const std::size_t from = column(cuts.file->size - cuts.slop);
    bar.replace(from, bar_width, bar_width - from, '+');
  }
  for (const FileCuts::Piece& piece : cuts.pieces) {
    if (piece.start > 0) bar[column(piece.start)] = '|';
  }
  if (cuts.slop == 0) return fmt::format("[{}]", bar);
  return fmt::format("[{}]  + is {} of slop", bar, count_of(cuts.slop, "byte"));
}

}  // namespace

void print_cuts(const JobPlan& job, Printer& out) {
  const bool are_many = job.splits.files().size() > most_files;
  const PlanView view(job, are_many ? largest_files : most_files, bar_width / 2);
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
    if (cuts.file->size > 0) out.print(fmt::format("  {}\n", bar_of(cuts)));
  }
}

}  // namespace splitmr::cli
