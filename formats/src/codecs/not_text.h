// The refusal of an input that is not text, with the ways out that work for that kind of input.
#pragma once

#include <splitmr/error.h>
#include <splitmr/listing.h>

namespace splitmr {

class NotText : public Error {
 public:
  struct Cure {
    std::string_view decompressor;  // a command that prints the file's text, given its path
    std::string_view encoding;
    bool is_misnamed = false;  // it is not what its codec's suffix says
  };

  // `cause` is a sentence without its full stop: "a.png is a PNG image, not text".
  NotText(const InputFile& input, const std::string& cause, Cure cure);
  // The same refusal, with more advice after it.
  NotText(const NotText& other, const std::string& more)
      : Error(other.what() + more), cause_length_(other.cause_length_) {}

  std::string_view cause() const { return {what(), cause_length_}; }

 private:
  std::size_t cause_length_;
};

}  // namespace splitmr
