// Finding a CSV file's header and separator.
#pragma once

#include "tables/csv_table.h"

namespace splitmr {

// Reads the start of a file, and leaves `buffer` at its first row of data. Throws unless the start
// can be read in just one way.
CsvTable read_csv_head(ChunkBuffer& buffer, const TableOptions& options);

}  // namespace splitmr
