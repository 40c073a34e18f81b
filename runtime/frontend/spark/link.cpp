#include "frontend/spark/link.h"

#include <fmt/format.h>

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

std::optional<FileStatus> Link::status(const std::string& path, bool /*follows_link*/) {
  Message answer = ask_of_file({"look at", path}, "status", path);
  if (!answer.has_more()) return std::nullopt;
  FileStatus status;
  status.kind = answer.take<bool>() ? FileStatus::Kind::file : FileStatus::Kind::folder;
  status.size = answer.take<std::uint64_t>();
  status.times.modified = answer.take<std::int64_t>();
  // Java gives a name that is the same for every spelling of the file. It may be a local path.
  const auto identity = answer.take<std::string>();
  const std::optional<FileStatus> here =
      identity.starts_with('/') ? status_of(identity) : std::nullopt;
  status.device = here ? here->device : 0;
  status.inode = here ? here->inode : std::hash<std::string>()(identity);
  return status;
}

FileStatus Link::status(const File& file) {
  if (const std::optional<FileStatus> found = status(file.name(), true)) return *found;
  errno = ENOENT;
  throw_system_error("read", file.name());
}

void Link::list(const std::string& folder, const Visit& visit) {
  for (Message answer = ask_of_file({"list", folder}, "list", folder); answer.has_more();) {
    const std::string_view name = answer.take();
    visit(name, answer.take<bool>());
  }
}

std::size_t Link::read_at(const File& file, std::uint64_t offset, std::span<char> into) {
  Message answer = ask_of_file({"read", file.name()}, "read", file.name(), offset, into.size());
  return answer.take().copy(into.data(), into.size());
}

bool Link::remove(const std::string& path, Removal what) try {
  ask_of_file({"remove", path}, "remove", path, what == Removal::everything);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace splitmr::spark
