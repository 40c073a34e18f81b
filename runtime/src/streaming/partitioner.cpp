#include "streaming/partitioner.h"

#include <fmt/core.h>
#include <splitmr/printable.h>

#include "settings/value_text.h"

namespace splitmr::streaming {
namespace {

constexpr std::size_t line_overhead = 64;

}  // namespace

Partitioner::Partitioner(const Protocol& protocol, const std::optional<Executable>& command,
                         ChildContext& context, Task& task, Stage stage, Collector& shuffle)
    : protocol_(protocol),
      context_(context),
      task_(task),
      stage_(stage),
      shuffle_(shuffle),
      encoder_(protocol) {
  if (command) command_ = command->with_argument(std::to_string(task.job->reduces));
}

void Partitioner::collect(const Line& line, std::uint32_t partition) {
  if (task_.shows(stage_)) [[unlikely]]
    task_.show({stage_, line.key(), line.value(), partition});
  encoder_.collect(line, partition, shuffle_);
}

void Partitioner::ask_command(const Line& line) {
  if (!child_) {
    child_ = std::make_unique<Child>(*command_, task_, context_,
                                     [this](std::string_view answer) { take_answer(answer); });
  }
  ++asked_;
  waiting_.push_back({std::string(line.text), line.key_end, line.value_start});
  waiting_bytes_ += line.text.size() + line_overhead;
  child_->write(line.text);
  child_->write("\n");
  // A command may read all its input before it answers. Ending that input keeps memory in bounds,
  // and the next line starts the command again.
  if (waiting_bytes_ > longest_line(task_)) finish();
}

void Partitioner::take_answer(std::string_view answer) {
  if (waiting_.empty()) {
    child_->fail(
        fmt::format("printed more lines than it read. It must print one number for each, "
                    "and the first extra line is {}.",
                    excerpt(answer)));
  }
  const Waiting& line = waiting_.front();
  const std::int64_t partition = parse_long(answer).value_or(-1);
  const std::uint32_t reduces = task_.job->reduces;
  if (partition < 0 || partition >= reduces) {
    child_->fail(fmt::format("printed {} for the line {}. With {} it must print from 0 to {}.",
                             excerpt(answer), excerpt(line.text), count_of(reduces, "reduce"),
                             reduces - 1));
  }
  collect({line.text, line.key_end, line.value_start}, partition);
  waiting_bytes_ -= line.text.size() + line_overhead;
  waiting_.pop_front();
}

void Partitioner::finish() {
  if (!child_) return;
  child_->finish();
  if (!waiting_.empty()) {
    child_->fail(fmt::format("printed {} for {}. It must print one for each.",
                             count_of(asked_ - waiting_.size(), "number"),
                             count_of(asked_, "line")));
  }
  child_.reset();
  asked_ = 0;
}

}  // namespace splitmr::streaming
