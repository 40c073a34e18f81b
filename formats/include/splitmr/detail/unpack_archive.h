// Unpacking a zip or tar file into a folder, as Hadoop Streaming's -archives does.
#pragma once

#include <stop_token>
#include <string>

namespace splitmr {

// Makes `folder`, whose path contains no link, and fills it. Throws if a member would land outside
// it.
void unpack_archive(const std::string& path, const std::string& folder,
                    const std::stop_token& stop);

}  // namespace splitmr
