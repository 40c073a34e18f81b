#include "frontend/spark/link.h"

#include <fmt/format.h>
#include <splitmr/printable.h>

#include <utility>

namespace splitmr::spark {

Message Link::ask(const Message& request, std::string_view purpose) {
  const std::lock_guard lock(mutex_);
  if (opening) send(*std::exchange(opening, std::nullopt));
  send(request);
  Message answer = receive();
  if (answer.take() == "ok") return answer;
  throw Error(fmt::format("{}: {}", purpose, printable(answer.take())));
}

template <class... More>
Message Link::ask_of_file(std::string_view verb, std::string_view action, const std::string& uri,
                          const More&... more) {
  return ask(Message::of(verb, uri, more...), fmt::format("cannot {} {}", action, printable(uri)));
}

std::optional<FileStatus> Link::status(const std::string& uri) {
  Message answer = ask_of_file("status", "look at", uri);
  if (!answer.has_more()) return std::nullopt;
  FileStatus status;
  status.kind = answer.take<bool>() ? FileStatus::Kind::file : FileStatus::Kind::folder;
  status.size = answer.take<std::uint64_t>();
  status.times.modified = answer.take<std::int64_t>();
  const auto identity = answer.take<std::string>();
  const std::optional<FileStatus> here =
      identity.starts_with('/') ? status_of(identity) : std::nullopt;
  status.device = here ? here->device : 0;
  status.inode = here ? here->inode : std::hash<std::string>()(identity);
  return status;
}

void Link::list(const std::string& uri,
                const std::function<void(std::string_view, bool is_file)>& visit) {
  for (Message answer = ask_of_file("list", "list", uri); answer.has_more();) {
    const std::string_view name = answer.take();
    visit(name, answer.take<bool>());
  }
}

std::size_t Link::read_at(const std::string& uri, std::uint64_t offset, std::span<char> into) {
  return ask_of_file("read", "read", uri, offset, into.size())
      .take()
      .copy(into.data(), into.size());
}

void Link::remove(const std::string& uri) { ask_of_file("remove", "remove", uri); }

void Link::make_temporary_folder(const std::string& uri, unsigned mode) {
  ask_of_file("temporary", "create", uri, mode);
}

void Link::make_folder(const std::string& uri) { ask_of_file("mkdir", "create", uri); }

void Link::make_file(const std::string& uri, const std::string& text) {
  ask_of_file("write", "create", uri, text);
}

void Link::upload(const std::string& path, const std::string& uri) {
  ask_of_file("upload", "write", uri, path);
}

void Link::copy_access(const std::string& from, const std::string& uri) {
  ask_of_file("permit", "set the permissions of", uri, from);
}

void Link::rename(const std::string& from, const std::string& uri) {
  ask_of_file("rename", "create", uri, from);
}

}  // namespace splitmr::spark
