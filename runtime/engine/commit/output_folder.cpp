#include "engine/commit/output_folder.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/temporary.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <set>

#include "engine/commit/access.h"

namespace splitmr {
namespace {

// _SUCCESS, part-00000 or part-r-00000.gz, or the checksum that Hadoop leaves beside one of those.
bool is_output_name(std::string_view name) {
  if (name.size() > 5 && name.starts_with('.') && name.ends_with(".crc")) {
    name = name.substr(1, name.size() - 5);
  }
  if (name == success_marker) return true;
  name = without_codec_suffix(name);
  const std::size_t digits = name.size() - (name.find_last_not_of("0123456789") + 1);
  name.remove_suffix(digits);
  return digits >= 5 && (name == "part-" || name == "part-r-" || name == "part-m-");
}

[[noreturn]] void refuse(const std::string& output, std::string_view cause) {
  throw Error(fmt::format("{} will not be overwritten: {}. Name a new folder as OUTPUT.",
                          printable(output), cause));
}

bool is_folder_to_be_replaced(const std::string& output, bool overwrite, const Plan& plan) {
  const std::optional<FileStatus> status = link_status_of(output);
  if (!status) return false;
  const bool is_folder = status->kind == FileStatus::Kind::folder;
  if (!overwrite) {
    throw Error(fmt::format("{} exists already. {}", printable(output),
                            is_folder
                                ? "Name a new folder as OUTPUT, or add --overwrite to replace "
                                  "an earlier job's output."
                                : "It was taken as OUTPUT: name a new folder, or - to print."));
  }
  if (!is_folder) refuse(output, "it is a file or a link, and not a job's output");
  const std::string_view own_name = last_name(output);
  if (own_name == "." || own_name == "..") refuse(output, "it is not a folder's own name");
  check_is_ours_to_replace(output);

  const std::vector<std::string> names = names_in(output);
  std::set<std::pair<std::uint64_t, std::uint64_t>> files;
  for (const std::string& name : names) {
    const std::optional<FileStatus> file = link_status_of(join_path(output, name));
    if (!file) continue;
    if (!is_output_name(name) || file->kind != FileStatus::Kind::file) {
      refuse(output, fmt::format("it holds {}, which is not a part", printable(name)));
    }
    check_is_ours_to_replace(join_path(output, name));
    files.emplace(file->device, file->inode);
  }
  if (!names.empty() && std::ranges::find(names, success_marker) == names.end()) {
    refuse(output, "it has no _SUCCESS, so it is not a finished job's output");
  }
  for (const InputFile& input : plan.files()) {
    if (files.contains({input.device, input.inode})) {
      refuse(output, fmt::format("it holds the input {}", printable(input.path)));
    }
  }
  for (const SkippedFile& skipped : plan.skipped()) {
    if (is_output_name(last_name(skipped.path))) {
      const std::optional<FileStatus> file = status_of(skipped.path);
      if (file && files.contains({file->device, file->inode}))
        refuse(output, "it is among the inputs");
    }
  }
  return true;
}

bool is_file_to_be_replaced(const std::string& output, bool overwrite, const Plan& plan) {
  const std::optional<FileStatus> status = link_status_of(output);
  const std::string name = printable(output);
  if (output.ends_with('/') || (status && status->kind != FileStatus::Kind::file)) {
    throw Error(fmt::format(
        "{} is a folder, a link or a device. After -o, name a file, or - to print.", name));
  }
  if (!status) return false;
  for (const InputFile& input : plan.files()) {
    if (status->is_same_file(input))
      throw Error(
          fmt::format("{} is one of the inputs, so it is never replaced. Name a new file.", name));
  }
  if (!overwrite)
    throw Error(fmt::format("{} exists already. Name a new file, or add --overwrite.", name));
  check_is_ours_to_replace(output);
  return true;
}

}  // namespace

void check_output_name(const std::string& output) {
  const std::string_view path = without_slashes(output);
  if (("/" + output).find(fmt::format("/{}staging-", own_prefix)) == std::string::npos &&
      !last_name(path).starts_with(own_prefix))
    return;
  throw UsageError(fmt::format(
      "{} has a name that splitmr keeps for unfinished output. Choose another.", printable(path)));
}

void throw_written_twice(std::string_view name) {
  throw Error(
      fmt::format("{} is written twice. Give each task's side files names of their own, as with "
                  "$mapreduce_task_partition, and none that a part has.",
                  printable(name)));
}

bool is_to_be_replaced(const Destination& output, const Plan& plan) {
  if (output.is_file) return is_file_to_be_replaced(output.path, output.overwrite, plan);
  return is_folder_to_be_replaced(std::string(without_slashes(output.path)), output.overwrite,
                                  plan);
}

void move_contents(const std::string& from, const std::string& to, const std::string& output,
                   const std::string& subfolder) {
  using Kind = FileStatus::Kind;
  FileSystem& system = file_system_of(to);
  for (const std::string& entry : names_in(join_path(from, subfolder))) {
    const std::string name = join_path(subfolder, entry);
    const std::string known_as = join_path(output, name);
    const Kind kind = link_status_of(join_path(from, name)).value_or(FileStatus()).kind;
    if (kind != Kind::file && kind != Kind::folder) {
      throw Error(fmt::format("the side file {} is a link or a special file. Write a copy instead.",
                              printable(name)),
                  "a side file is a link or a special file.");
    }
    const std::optional<FileStatus> taken = link_status_of(join_path(to, name));
    if (name == attempts_folder || (taken && (kind == Kind::file || taken->kind != kind)))
      throw_written_twice(known_as);
    if (kind == Kind::file) {
      system.rename(join_path(from, name), join_path(to, name), {"create", known_as});
    } else {
      if (!taken) system.make_folder(join_path(to, name), 0777, {"create", known_as});
      move_contents(from, to, output, name);
    }
  }
}

std::string replace_in_two_steps(const std::string& from, const std::string& output) {
  FileSystem& system = file_system_of(output);
  // If we are killed between the renames, no later job will mistake this name for dead staging.
  std::string old = join_path(parent_of(output), with_random_digits("splitmr-old-output-"));
  system.rename(output, old, {"replace", output});
  try {
    system.rename(from, output, {"replace", output});
  } catch (const Error&) {
    system.rename(old, output, {"replace", output + " (the old one is " + old + ")"});
    throw;
  }
  return old;
}

void remove_output_folder(const std::string& folder) noexcept {
  if (folder.empty()) return;
  FileSystem& system = file_system_of(folder);
  try {
    for (const std::string& name : names_in(folder)) {
      if (is_output_name(name)) system.remove(join_path(folder, name), FileSystem::Removal::file);
    }
  } catch (const std::exception&) {
    // It cannot be listed, as when descriptors have run out; but it may be empty.
  }
  system.remove(folder, FileSystem::Removal::empty_folder);
}

}  // namespace splitmr
