#include <fmt/format.h>
#include <splitmr/detail/file_version.h>
#include <splitmr/detail/folder.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <thread>

namespace splitmr {
namespace {

constexpr std::size_t sample_size = 1024;

// An append sets a file's time a moment before its size, and in between looks like a rewrite.
bool is_rewritten_in_place(const InputFile& input, const File& file) {
  for (int look = 0; look < 100; ++look) {
    const FileStatus now = status_of(file);
    if (now.size > input.size || now.times.modified == input.times.modified) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace

std::uint64_t hash_samples(const File& file, std::uint64_t size, std::string_view head) {
  constexpr std::hash<std::string_view> hash;
  std::uint64_t sum = hash(head.substr(0, std::min(size, sample_size)));
  if (size <= sample_size || !file.system().has_cheap_calls()) return sum;
  std::array<char, sample_size> sample;
  const std::uint64_t count = std::min<std::uint64_t>(1 + (size >> 20), 15);
  const std::uint64_t last = size - sample.size();
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::size_t length = file.read_at(last - last / count * i, sample);
    sum = std::rotl(sum, 1) ^ hash({sample.data(), length});
  }
  return sum;
}

void check_unchanged(const InputFile& input, const File& file) {
  if (!file.system().has_cheap_calls()) return;
  const auto is_listed_file = [&](const FileStatus& status) {
    return status.is_same_file(input) && status.times.born == input.times.born;
  };
  const FileStatus open = status_of(file);
  if (!is_listed_file(open)) throw_changed(input, "was replaced");
  if (open.size == input.size && open.times == input.times) return;
  const std::optional<FileStatus> named = status_of(input.path);
  if (!named || !is_listed_file(*named)) throw_changed(input, "was replaced, renamed or removed");
  if (open.size < input.size) throw_changed(input, "shrank");
  std::array<char, sample_size> head;
  if (hash_samples(file, input.size, {head.data(), file.read_at(0, head)}) != input.samples)
    throw_changed(input, "was overwritten");
  if (is_rewritten_in_place(input, file)) throw_changed(input, "was overwritten or touched");
}

void throw_changed(const InputFile& input, std::string_view how) {
  throw Error(
      fmt::format("{} {} while the job ran. Run it again, on a copy if the file keeps changing.",
                  printable(input.path), how));
}

}  // namespace splitmr
