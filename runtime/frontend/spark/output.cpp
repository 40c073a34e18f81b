#include "frontend/spark/output.h"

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

}  // namespace

// Parts that will be renamed must be on OUTPUT's file system. Those that the driver joins need not.
Temporary make_shared_folder(const Step& step, const std::stop_token& stop) {
  const Destination& output = step.output;
  std::string parent = parent_of(output.path);
  if (output.joins_parts() && !is_uri(output.path) && is_uri(step.resources.temp_dir))
    parent = step.resources.temp_dir;
  while (!status_of(parent) && parent != parent_of(parent)) parent = parent_of(parent);
  // The folder is no more visible than the output will be.
  const unsigned mode = output.is_standard_output() || status_of(output.path) ? 0700 : 0777;
  // At a stop the link may be waiting for Spark, so Java removes a folder at a URI as it exits.
  if (is_uri(parent)) return {prepare_staging(parent), mode};
  return {prepare_staging(std::filesystem::canonical(parent)), mode, stop};
}

StepOutput::StepOutput(const JobPlan& plan, Link& link, const std::stop_token& stop)
    : plan_(plan), link_(link), local_(plan.output), threads_(1, stop) {
  if (is_uri(local_.path)) {
    is_to_be_replaced(local_, plan.splits);
    if (!local_.is_file) return;
    const std::string prefix = join_path(temp_folder(""), prefix_of_this_job(private_folders));
    local_.path = join_path(scratch_.emplace(prefix, 0700, stop).path(), "output");
  }
  parts_.emplace(local_, plan.splits,
                 Parts::Options{.prefix = "part-", .count = 1, .memory = 16 << 20}, threads_);
}

std::vector<std::string> StepOutput::commit(const std::vector<Report>& reports,
                                            const std::string& shared) {
  const Destination& output = plan_.output;
  const std::string finished = with_random_digits(join_path(shared, "output-"));
  if (output.joins_parts()) {
    join_parts(reports);
    parts_.value().commit();
    if (scratch_) {
      link_.ask_of_file({"write", finished}, "upload", finished, local_.path);
      publish(finished);
    }
    return output.is_file ? std::vector{output.path} : std::vector<std::string>();
  }

  std::vector<std::string> names;
  for (const Part& part : parts_in(reports)) names.push_back(part.name);
  if (!parts_) link_.make_folder(finished, 0777, {"create", finished});
  for (const Report& report : reports) {
    if (report.folder.empty()) continue;
    parts_ ? parts_->committer()->adopt(report.folder, true)
           : move_contents(report.folder, finished, output.path);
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

// Gives `from` the output's name, which is a URI.
void StepOutput::publish(const std::string& from) {
  const std::string output(without_slashes(plan_.output.path));
  link_.make_folder(parent_of(output), 0777, {"create", parent_of(output)});
  std::string old;
  if (is_to_be_replaced(plan_.output, plan_.splits)) {
    link_.ask_of_file({"set the permissions of", from}, "permit", from, output);
    old = replace_in_two_steps(from, output);
  } else {
    link_.rename(from, output, {"create", output});
  }
  if (!plan_.output.is_file) {
    // An object store renames one file at a time, so only the marker says that all have arrived.
    const std::string marker = join_path(output, success_marker);
    link_.ask_of_file(
        {"create", old.empty() ? marker : marker + " (the old output is " + old + ")"}, "write",
        marker, plan_.output.marker_text);
  }
  if (!old.empty()) link_.ask_of_file({"remove", old}, "remove", old, true);
}

}  // namespace splitmr::spark
