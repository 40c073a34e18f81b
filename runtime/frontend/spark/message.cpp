#include "frontend/spark/message.h"

#include <boost/endian/conversion.hpp>

namespace splitmr::spark {
namespace {

constexpr std::size_t length_bytes = 4;

[[noreturn]] void throw_spark_has_gone() { throw Error("Spark ended before the job did."); }

std::string length_of(std::string_view text) {
  if (text.size() > INT32_MAX)
    throw Error("the job is too large to tell Spark of. Use fewer maps.");
  std::string bytes(length_bytes, '\0');
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(bytes.data()), text.size());
  return bytes;
}

std::size_t length_in(std::string_view bytes) {
  return boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(bytes.data()));
}

std::string read_exactly(const File& pipe, std::size_t count) {
  std::string bytes(count, '\0');
  for (std::span<char> rest = bytes; !rest.empty();) {
    const std::size_t read = pipe.read(rest);
    if (read == 0) throw_spark_has_gone();
    rest = rest.subspan(read);
  }
  return bytes;
}

}  // namespace

Message Message::read(const File& pipe) {
  return Message(read_exactly(pipe, length_in(read_exactly(pipe, length_bytes))));
}

void Message::write(const File& pipe) const try {
  pipe.write(length_of(bytes_));
  pipe.write(bytes_);
} catch (const BrokenPipe&) {  // That would end the program as if all were well.
  throw_spark_has_gone();
}

void Message::put_text(std::string_view text) { bytes_.append(length_of(text)).append(text); }

std::string_view Message::take_text() {
  const std::string_view rest = std::string_view(bytes_).substr(taken_);
  if (rest.size() < length_bytes || rest.size() - length_bytes < length_in(rest))
    throw Error("the job and splitmr-spark are of different versions. Build the job again.");
  taken_ += length_bytes + length_in(rest);
  return rest.substr(length_bytes, length_in(rest));
}

}  // namespace splitmr::spark
