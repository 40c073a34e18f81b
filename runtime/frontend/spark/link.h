// This process's two pipes to Java: to Driver.java if it is the driver, and else to Task.java. Both
// answer for files at URIs.
#pragma once

#include <splitmr/detail/remote_files.h>

#include <mutex>

#include "engine/job/shipping.h"
#include "frontend/spark/message.h"
#include "frontend/spark/orders.h"

namespace splitmr::spark {

class Link final : public RemoteFiles {
 public:
  // Only after join() has made contact.
  static Link& get();

  Link(File from_java, File to_java)
      : from_java_(std::move(from_java)), to_java_(std::move(to_java)) {}

  Shipment cargo;
  Job job;                         // The driver fills it in, and a task is given it.
  std::optional<Attempt> attempt;  // of a task
  // If set, it is sent before the first request. So Spark starts only once it is needed.
  std::optional<Message> opening;

  // Returns the rest of the answer. Throws an Error that starts with `purpose` if Java failed.
  Message ask(const Message& request, std::string_view purpose);
  // These two are for what has no answer.
  void send(const Message& message) { message.write(to_java_); }
  Message receive() { return Message::read(from_java_); }

  std::optional<FileStatus> status(const std::string& uri) override;
  void list(const std::string& uri,
            const std::function<void(std::string_view, bool is_file)>& visit) override;
  std::size_t read_at(const std::string& uri, std::uint64_t offset, std::span<char> into) override;
  void remove(const std::string& uri) override;

  // Java removes it on its way out, if it is still there.
  void make_temporary_folder(const std::string& uri, unsigned mode);
  void make_folder(const std::string& uri);
  void make_file(const std::string& uri, const std::string& text);
  // `uri` must not exist.
  void upload(const std::string& path, const std::string& uri);
  void copy_access(const std::string& from, const std::string& uri);
  void rename(const std::string& from, const std::string& uri);

 private:
  template <class... More>
  Message ask_of_file(std::string_view verb, std::string_view action, const std::string& uri,
                      const More&... more);

  File from_java_;
  File to_java_;
  std::mutex mutex_;
};

}  // namespace splitmr::spark
