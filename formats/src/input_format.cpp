#include <splitmr/encoding.h>
#include <splitmr/error.h>
#include <splitmr/input_format.h>

#include <algorithm>

namespace splitmr {
namespace {

// A bzip2 file can be cut only if its text needs no decoding. Finding out means unpacking a block,
// which is too slow to do for each of many small files that will stay whole anyway.
void look_for_mark_in_bzip2(InputFile& input) {
  const File file = File::open(input.path);
  std::string head(4, '\0');
  std::size_t length = 0;
  try {
    const auto text = decompress_bzip2_chunk(file, 0, input.size);
    while (length < head.size()) {
      const std::size_t count = text->read(std::span(head).subspan(length));
      if (count == 0) break;
      length += count;
    }
  } catch (const Error&) {
    return;  // Hadoop plans a damaged file like any other. Its map task reports the damage.
  }
  input.encoding = encoding_of_mark(head.substr(0, length));
  input.encoding_is_known = true;
}

}  // namespace

void InputFormat::add_splits(Plan& plan) const {
  const std::uint64_t size = plan.split_size();
  for (const InputFile& file : plan.files()) {
    const bool is_cut = can_split(file) && !plan.options().no_split;
    const std::uint64_t whole = is_cut ? count_splits(file.size, size) - 1 : 0;
    plan.add({&file, 0, size}, whole);
    plan.add({&file, whole * size, file.size - whole * size});
  }
}

Plan make_plan(Listing listing, const InputFormat& format, const SplitOptions& options) {
  std::uint64_t total = 0;
  for (const InputFile& file : listing.files) total += file.size;
  const std::uint64_t stays_whole =
      std::min({split_size(options, total), static_cast<std::uint64_t>(options.max),
                std::uint64_t{1} << 20});
  for (InputFile& file : listing.files) {
    if (file.codec == Codec::bzip2 && file.inode != 0 && file.size > stays_whole &&
        format.is_text() && format.can_split(file)) {
      look_for_mark_in_bzip2(file);
    }
  }
  Plan plan(std::move(listing), options);
  format.add_splits(plan);
  return plan;
}

}  // namespace splitmr
