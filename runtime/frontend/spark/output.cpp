#include "frontend/spark/output.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <filesystem>

#include "engine/commit/output_folder.h"
#include "engine/commit/side_folder.h"

namespace splitmr::spark {
namespace {

struct Part {
  std::string folder;
  std::string name;
};

std::vector<Part> parts_in(const std::vector<Report>& reports) {
  std::vector<Part> parts;
  for (const Report& report : reports) {
    for (const std::string& name : report.parts) parts.push_back({report.folder, name});
  }
  std::ranges::sort(parts, {},
                    [](const Part& part) { return std::pair(part.name.size(), part.name); });
  return parts;
}

// Tasks may share a folder, but not a file.
void move_in(Link& link, const std::string& from, const std::string& to,
             const std::string& known_as) {
  link.list(from, [&](std::string_view name, bool is_file) {
    const std::optional<FileStatus> taken = link.status(join_path(to, name));
    if (!taken) return link.rename(join_path(from, name), join_path(to, name));
    if (is_file || taken->kind != FileStatus::Kind::folder)
      throw_written_twice(join_path(known_as, name));
    move_in(link, join_path(from, name), join_path(to, name), join_path(known_as, name));
  });
}

}  // namespace

// What is to be renamed must lie on OUTPUT's file system. Text that the driver joins need not.
SharedFolder::SharedFolder(const Step& step, Link& link, const std::stop_token& stop) {
  const Destination& output = step.output;
  std::string parent = parent_of(output.path);
  if (output.joins_parts() && !is_remote(output.path) && is_remote(step.resources.temp_dir))
    parent = step.resources.temp_dir;
  while (!status_of(parent) && parent != parent_of(parent)) parent = parent_of(parent);
  // It shows no more than a new output will.
  const unsigned mode = output.is_standard_output() || status_of(output.path) ? 0700 : 0777;
  if (is_remote(parent)) {
    path_ = with_random_digits(join_path(parent, fmt::format("{}staging-", own_prefix)));
    link.make_temporary_folder(path_, mode);
  } else {
    path_ = local_.emplace(prepare_staging(std::filesystem::canonical(parent)), mode, stop).path();
  }
}

SharedFolder::~SharedFolder() {
  if (!local_) remove_output_folder(path_);
}

StepOutput::StepOutput(const JobPlan& plan, Link& link, const std::stop_token& stop)
    : plan_(plan), link_(link), local_(plan.output), threads_(1, stop) {
  if (is_remote(local_.path)) {
    is_to_replace();
    if (!local_.is_file) return;
    const std::string prefix = join_path(temp_folder(""), prefix_of_this_job(private_folders));
    local_.path = join_path(scratch_.emplace(prefix, 0700, stop).path(), "output");
  }
  parts_.emplace(local_, plan.splits,
                 Parts::Options{.prefix = "part-", .count = 1, .memory = 16 << 20}, threads_);
}

bool StepOutput::is_to_replace() const {
  const Destination& output = plan_.output;
  return (output.is_file ? is_file_to_be_replaced : is_to_be_replaced)(
      output.path, output.overwrite, plan_.splits);
}

std::vector<std::string> StepOutput::commit(const std::vector<Report>& reports,
                                            const std::string& shared) {
  const Destination& output = plan_.output;
  const std::string finished = with_random_digits(join_path(shared, "output-"));
  if (output.joins_parts()) {
    join_parts(reports);
    parts_.value().commit();
    if (scratch_) {
      link_.upload(local_.path, finished);
      publish(finished);
    }
    return output.is_file ? std::vector{output.path} : std::vector<std::string>();
  }

  std::vector<std::string> names;
  for (const Part& part : parts_in(reports)) names.push_back(part.name);
  if (!parts_) link_.make_folder(finished);
  for (const Report& report : reports) {
    if (report.folder.empty()) continue;
    parts_ ? parts_->committer()->adopt(report.folder, true)
           : move_in(link_, report.folder, finished, output.path);
  }
  if (parts_) {
    parts_->committer()->commit(names);
  } else {
    publish(finished);
  }
  for (std::string& name : names) name = join_path(output.path, name);
  return names;
}

void StepOutput::join_parts(const std::vector<Report>& reports) {
  for (const Report& report : reports) {
    if (report.folder.empty()) continue;
    for (const std::string& name : names_in(report.folder)) {
      if (std::ranges::count(report.parts, name) == 0) refuse_side_file(name);
    }
  }
  PartQueue& queue = parts_.value().queue();
  for (const auto& [folder, name] : parts_in(reports)) {
    File::open(join_path(folder, name)).for_each_block([&](std::string_view text) {
      queue.add({}, {std::string(text), text.size()}, false);
    });
  }
  queue.add({}, {}, true);
}

// Hadoop cannot exchange two names. An old output waits beside the new one, under a name that
// nothing cleans away, until that is in place.
void StepOutput::publish(const std::string& from) {
  const std::string output(without_slashes(plan_.output.path));
  link_.make_folder(parent_of(output));
  const bool replaces = is_to_replace();
  const std::string old = join_path(parent_of(output), with_random_digits("splitmr-old-output-"));
  if (replaces) {
    link_.copy_access(output, from);
    link_.rename(output, old);
  }
  try {
    link_.rename(from, output);
    // An object store renames a file at a time, so only this says that all have come.
    if (!plan_.output.is_file)
      link_.make_file(join_path(output, success_marker), plan_.output.marker_text);
  } catch (const Error& error) {
    if (!replaces) throw;
    throw Error(fmt::format("{} The old output is {}.", error.what(), printable(old)));
  }
  if (replaces) link_.remove(old);
}

}  // namespace splitmr::spark
