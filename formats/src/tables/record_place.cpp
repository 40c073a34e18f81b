// Saying on which line a bad record lies.
#include <fmt/format.h>
#include <splitmr/chunk_buffer.h>
#include <splitmr/error.h>
#include <splitmr/printable.h>
#include <splitmr/table.h>

namespace splitmr {
namespace {

// Only a failure pays for this, by reading the file again.
std::uint64_t line_at(const InputFile& file, std::uint64_t offset) {
  ReadContext context;
  ChunkBuffer buffer({&file, 0, file.size}, context);
  std::uint64_t line = 1;
  for (char last = 0; buffer.offset() < offset && buffer.fill_to(1);
       buffer.consume(buffer.bytes().size())) {
    for (const char c : buffer.bytes().substr(0, offset - buffer.offset())) {
      line += c == '\r' || (c == '\n' && last != '\r') ? 1 : 0;
      last = c;
    }
  }
  return line;
}

}  // namespace

void refuse_record(const InputFile& file, std::uint64_t offset, const Error& cause) {
  // Past its first split, bzip2's offsets are not true ones.
  const std::string place =
      file.is_pipe                 ? fmt::format(", byte {}", with_commas(offset))
      : file.is_parquet            ? fmt::format(", row {} (from 0)", with_commas(offset))
      : file.codec == Codec::bzip2 ? ""
                                   : fmt::format(", line {}", line_at(file, offset));
  const std::string where = input_name(file.path) + place + ": ";
  throw Error(where + cause.what(),
              where + (*cause.summary() != '\0' ? cause.summary() : "the record is not valid."));
}

}  // namespace splitmr
