// The shuffle's way through Spark. A map cuts each of its sorted runs at the reduces' first keys,
// and sends the bytes in blocks. A reduce joins the blocks into runs again. Neither looks at a
// record.
#pragma once

#include <splitmr/detail/program.h>

#include "engine/shuffle/shuffle.h"
#include "frontend/spark/link.h"

namespace splitmr::spark {

// `cuts` are those of a range partitioner. Without them, each key starts with its partition.
void send_blocks(const Shuffle& shuffle, std::uint32_t reduces,
                 const std::vector<std::string>& cuts, Link& link);
void receive_blocks(Shuffle& shuffle, Link& link);

// About `count` keys, evenly spaced among the shuffle's. Each record of that stands for `weight`.
std::vector<Amount> sample_keys(const Shuffle& shuffle, const Program& program, std::uint64_t count,
                                std::uint64_t weight, std::uint64_t seed);
// The first key of each reduce but the first, if all are to have about as many records.
std::vector<std::string> choose_cuts(std::vector<Amount> samples, std::uint32_t reduces);

}  // namespace splitmr::spark
