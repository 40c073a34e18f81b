// A record in the shuffle as one line of ASCII, such that sorting the lines sorts the records:
//
//     PARTITION tab GROUP tab SORT tab ORDER tab VALUE
//
// GROUP and SORT are the two halves of the key's sort bytes. In them and in VALUE, a byte up to '!'
// is written as ! and two hex digits, and a byte from '~' up as ~ and two hex digits. So escaped
// bytes compare as the bytes do, and since a tab is less than any of them, a field that is the
// start of another sorts before it:
//
//     "a" < "a\0" < "a b" < "ab" < "a\xFF"          a < a!00 < a!20b < ab < a~FF
//
// ORDER breaks ties: the map's place in the input, then the record's number.
#pragma once

#include <splitmr/detail/program.h>

#include <string>

namespace splitmr {

// Five digits. With several reduces, letters follow that make Hadoop's KeyFieldBasedPartitioner
// send this field to the reduce of the same number.
std::string partition_field(std::uint32_t partition, std::uint32_t reduces);

void append_escaped(std::string& line, std::string_view bytes);

// A letter for the count of digits, then the digits: a9 sorts before b10.
std::string order_number(std::uint64_t number);
// The place of a split that is known only by its file.
std::string order_in_file(std::string_view path, std::uint64_t start);

struct ParsedLine {
  std::uint32_t partition = 0;
  std::string key;
  std::string order;
  std::string value;
};

// Returns false if `line` is not in the format. It may have the extra tab that Hadoop adds.
bool parse_line(std::string_view line, ParsedLine& parsed);

}  // namespace splitmr
