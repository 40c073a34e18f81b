// The ordered queue: threads fill pieces of a part at once, and the part gets their text in order.
//
//   pieces, in any order -> in order -> members of a fixed size -> compressed -> in order -> file
//
// A member is a block of the part that is compressed on its own, as in a gzip file.
//
// The queue has no thread of its own. A thread that adds text also writes whatever is next in
// order, and compresses any member that is waiting. It then goes on with its own work, unless the
// queue is full. Members are cut by the length of the part's text alone, so the bytes never depend
// on the threads.
#pragma once

#include <splitmr/detail/compress.h>
#include <splitmr/detail/observer.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "engine/commit/part_file.h"

namespace splitmr {

// Pieces must start in the order of their places.
class PartQueue {
 public:
  struct Options {
    Codec codec = Codec::none;
    std::size_t member_bytes = 0;         // if there is a codec
    std::size_t memory = 0;               // for text that is waiting
    std::function<std::string()> header;  // starts each part
    bool omits_empty_parts = false;
    std::uint64_t parts = 0;  // how many will end
  };
  using Open = std::function<PartFile(std::uint64_t part)>;

  // The first `length` bytes of `buffer`.
  struct Text {
    std::string buffer;
    std::size_t length = 0;
  };

  PartQueue(Options options, Open open, std::stop_token stop);

  // Any thread may call these.

  // A buffer of `size` bytes, which has often been used before.
  std::string take_buffer(std::size_t size);
  void add(const Piece& piece, Text text, bool ends_piece);
  // Forgets a piece that is to start again. Returns whether any of it has left the queue; if so, it
  // must be its whole part.
  bool take_back(const Piece& piece);
  // Compresses other threads' members until every part has ended.
  void help();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Waiting {
    Piece piece;
    std::deque<Text> texts;
    bool has_ended = false;
  };

  struct Part {
    std::uint64_t number = 0;
    std::optional<std::uint64_t> next_place;
    std::map<std::uint64_t, Waiting> waiting;
    bool has_text = false;
    bool has_ended = false;
    Member member;  // being filled

    // What is to be written is numbered, since it may be compressed out of order.
    std::uint64_t numbered = 0;
    std::uint64_t written = 0;
    std::map<std::uint64_t, Text> ready;
    bool is_being_written = false;
    std::optional<PartFile> file;
  };

  struct Uncompressed {
    std::shared_ptr<Part> part;
    std::uint64_t number;
    Member member;
  };

  void advance(const std::shared_ptr<Part>& part);
  void pass_on(const std::shared_ptr<Part>& part, Text text);
  void end_member(const std::shared_ptr<Part>& part, bool is_last);
  void compress_one(Lock& lock);
  void write(Part& part, Lock& lock);
  void recycle(Text text);
  void wait(Lock& lock);

  Options options_;
  Open open_;
  std::stop_token stop_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::uint64_t, std::shared_ptr<Part>> parts_;
  std::deque<Uncompressed> uncompressed_;
  std::vector<std::string> spare_buffers_;
  std::size_t spare_memory_ = 0;
  std::size_t memory_ = 0;  // of all that is waiting, being compressed or ready
  std::uint64_t parts_ended_ = 0;
  unsigned idle_helpers_ = 0;
};

}  // namespace splitmr
