#include "frontend/steps/input_record.h"

#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include "engine/commit/output_folder.h"
#include "laboratory/plans/plan_job.h"

namespace splitmr {
namespace {

std::size_t hash_with(std::size_t hash, const std::string& text) {
  return std::hash<std::string>()(fmt::format("{} {}", hash, text));
}

std::string line_for_arguments(const Step& first) {
  std::size_t hash = 0;
  for (const std::string& input : first.inputs)
    hash = hash_with(hash, uri_of(std::string(without_slashes(input))));
  return fmt::format("inputs {:016x}\n", hash);
}

std::string line_for_files(const Plan& input) {
  std::size_t hash = 0;
  for (const InputFile& file : input.files()) {
    const InputFile& stored = file.archive ? *file.archive : file;
    hash = hash_with(hash, file.is_pipe ? "pipe"
                                        : fmt::format("{} {} {} {}", uri_of(file.path), stored.size,
                                                      stored.times.modified, stored.samples));
  }
  return fmt::format("files {:016x}\n", hash);
}

// A job that starts at a later step does not need its input. If that is gone, or is a pipe, only
// its name can be compared.
bool is_record_of(std::string_view record, const Step& first) {
  try {
    const Plan input = plan_job(first).splits;
    if (std::ranges::any_of(input.files(), &InputFile::is_pipe))
      print_notice("--from-step does not read the pipe. The result is for the earlier run's data.");
    return record.ends_with(line_for_files(input));
  } catch (const Error&) {
    return record.starts_with(line_for_arguments(first));
  }
}

}  // namespace

std::string input_record(const Step& first, const Plan& input) {
  return line_for_arguments(first) + line_for_files(input);
}

std::string check_input_record(const std::string& kept, const Step& first) {
  const std::string marker = join_path(kept, success_marker);
  if (!status_of(marker)) {
    throw Error(fmt::format("{} is not a finished step's output. Start from an earlier step.",
                            printable(kept)));
  }
  std::string record;
  File::open(marker).for_each_block([&](std::string_view bytes) { record += bytes; });
  if (record.empty() || is_record_of(record, first)) return record;
  throw Error(
      fmt::format("{} was made from another input, or the input has changed since. Give the same "
                  "input, or run every step again with --from-step 1.",
                  printable(kept)));
}

}  // namespace splitmr
