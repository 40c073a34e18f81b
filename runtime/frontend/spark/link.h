// This process's two pipes to Java: to Driver.java in the driver, and to Task.java in a task. Both
// answer requests about URIs (HadoopFiles.java), so the link is also the FileSystem for those.
#pragma once

#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <mutex>

#include "frontend/spark/message.h"
#include "frontend/spark/orders.h"

namespace splitmr::spark {

class Link final : public FileSystem {
 public:
  // Only after join() has made contact.
  static Link& get();

  Link(File from_java, File to_java)
      : from_java_(std::move(from_java)), to_java_(std::move(to_java)) {}

  Job job;                         // The driver fills it in, and a task is given it.
  std::optional<Attempt> attempt;  // of a task
  // If set, it is sent before the first request. So Spark starts only once it is needed.
  std::optional<Message> opening;

  // Returns the rest of the answer. Throws an Error that starts with `purpose` if Java failed.
  Message ask(const Message& request, std::string_view purpose);
  // The same for one of HadoopFiles.java's verbs.
  Message ask_of_file(Purpose purpose, std::string_view verb, const auto&... fields) {
    return ask(Message::of(verb, fields...),
               "cannot " + std::string(purpose.action) + " " + printable(purpose.path));
  }
  // These two are for messages that have no answer.
  void send(const Message& message) { message.write(to_java_); }
  Message receive() { return Message::read(from_java_); }

  std::optional<FileStatus> status(const std::string& path, bool follows_link) override;
  void list(const std::string& folder, const Visit& visit) override;
  File open(const std::string& path) override { return {*this, path}; }
  FileStatus status(const File& file) override;
  std::size_t read_at(const File& file, std::uint64_t offset, std::span<char> into) override;
  bool has_cheap_calls() const override { return false; }
  void make_folder(const std::string& path, unsigned mode, Purpose purpose) override {
    ask_of_file(purpose, "mkdir", path, mode);
  }
  void rename(const std::string& from, const std::string& to, Purpose purpose) override {
    ask_of_file(purpose, "rename", to, from);
  }
  bool remove(const std::string& path, Removal what) override;

 private:
  File from_java_;
  File to_java_;
  std::mutex mutex_;
};

}  // namespace splitmr::spark
