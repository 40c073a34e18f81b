// Noticing an input that changes during a job. A file may grow, as a log does, and nothing else.
//
// Its inode says too little: ext4 gives a removed file's to the next new one, and `cp` keeps it. So
// a file whose times have moved must also be longer than it was, and still hold samples of what
// it held.
#pragma once

#include <splitmr/file.h>
#include <splitmr/listing.h>

namespace splitmr {

// A hash of 2 to 16 places in the first `size` bytes of `file`. `head` is the first of them: the
// file's first kibibyte, which the listing has read already.
std::uint64_t hash_samples(const File& file, std::uint64_t size, std::string_view head);

// Throws unless `file`, which was opened by input.path, is as it was listed or has only grown. A
// call covers all that was read before it. It costs one fstat if nothing has changed. On a file
// system without cheap calls it does nothing, and Spark's task makes its own check.
void check_unchanged(const InputFile& input, const File& file);

// `how` is "shrank" or the like.
[[noreturn]] void throw_changed(const InputFile& input, std::string_view how);

}  // namespace splitmr
