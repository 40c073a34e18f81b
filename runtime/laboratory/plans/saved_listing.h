// Listings of files that are not here, for --size and --listing. A plan needs only names and sizes,
// which these three commands print:
//
//   hdfs dfs -ls   -rw-r--r--+  3 ana staff  311349250 2024-05-01 09:31 /logs/day one.txt
//   ls -l          -rw-r--r-- 1 ana staff 311349250 May  1 09:31 day one.txt
//   aws s3 ls      2024-05-01 09:31:07  311349250 logs/day one.txt
#pragma once

#include <splitmr/listing.h>

namespace splitmr {

// Plain files of these sizes, named file1, file2 and so on.
Listing list_sizes(const std::vector<std::uint64_t>& sizes, const ListingOptions& options);

// The files in the saved output of such a command, in its order. `path` may be "-". Throws an Error
// that names the line, if one is malformed.
Listing read_listing(const std::string& path, const ListingOptions& options);

}  // namespace splitmr
