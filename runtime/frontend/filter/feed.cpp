#include "frontend/filter/feed.h"

namespace splitmr {
namespace {

class FedReader final : public RecordReader {
 public:
  FedReader(const FedFormat::Read& read, Feed& feed, const Chunk& chunk)
      : read_(read), feed_(feed), chunk_(chunk) {}

  bool next(Record& record) override {
    has_more_ = has_more_ && read_(feed_, chunk_, record);
    return has_more_;
  }

 private:
  const FedFormat::Read& read_;
  Feed& feed_;
  const Chunk& chunk_;
  bool has_more_ = true;
};

}  // namespace

std::optional<std::string_view> Feed::line() {
  std::size_t end = buffer_.bytes().find('\n');
  while (end == std::string_view::npos) {
    const std::size_t searched = buffer_.bytes().size();
    if (!buffer_.fill()) return searched == 0 ? std::nullopt : std::optional(take(searched));
    end = buffer_.bytes().find('\n', searched);
  }
  return take(end + 1).substr(0, end);
}

std::string_view Feed::take(std::size_t count) {
  const std::string_view bytes = buffer_.bytes().substr(0, count);
  buffer_.consume(count);
  return bytes;
}

std::unique_ptr<RecordReader> FedFormat::open(const Chunk& chunk, ReadContext& context) const {
  if (!feed_) feed_.emplace(context);
  return std::make_unique<FedReader>(read_, *feed_, chunk);
}

}  // namespace splitmr
