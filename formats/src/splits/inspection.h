// The second half of a listing: opening the files that it has found, to see what they hold.
#pragma once

#include <splitmr/listing.h>

#include "splits/folder_walk.h"

namespace splitmr {

// What is known of a file before it is opened.
InputFile file_named(const std::string& path, std::uint32_t input, const ListingOptions& options);

// Inspects each file that is not a pipe. That is most of a listing's work, so threads may share it.
// Of several failures, the first in order is thrown.
void open_files(std::vector<InputFile>& files, const ListingOptions& options);

// Appends the members that pass `filter` to `files`. `walk` notes those that do not.
void add_members(InputFile archive_file, const ListingOptions& options, PathFilter& filter,
                 FolderWalk& walk, std::vector<InputFile>& files);

}  // namespace splitmr
