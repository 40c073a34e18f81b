// PageRank, an iterated job: each round reads the output of the one before.
//
//   page_rank LINKS FOLDER ROUNDS
//
// LINKS has lines of `PAGE LINK...`. Round N is FOLDER/N, with lines of `PAGE RANK LINK...`. The
// rank of a page with no links is not passed on, as in the first paper on PageRank.
#include <splitmr/splitmr.h>

#include <iostream>

struct Round {
  using Key = std::string_view;
  using Value = std::tuple<double, std::string_view>;  // a share of rank, or the page's own links

  bool is_first = true;

  void map(splitmr::Record line, splitmr::Emitter<Round>& out) const {
    const auto [page, rank_text] = splitmr::fields<2>(line.text);
    if (page.empty()) return;
    const double rank = is_first ? 1 : splitmr::to_number<double>(rank_text).value();
    std::vector<std::string_view> links;
    for (const auto link : splitmr::words({(is_first ? page : rank_text).end(), line.text.end()})) {
      links.push_back(link);
    }
    out.emit(page, {0, ""});
    for (const std::string_view link : links) {
      out.emit(page, {0, link});  // The graph itself must reach the next round too.
      out.emit(link, {rank / static_cast<double>(links.size()), ""});
    }
  }

  // A sum of doubles depends on its order, so it is done here, in input order, and not in a fold.
  void reduce(Key page, splitmr::Values<Round>& messages, splitmr::Output& out) const {
    double received = 0;
    std::string links;
    for (const auto& [share, link] : messages) {
      received += share;
      if (!link.empty()) links.append(links.empty() ? "" : " ").append(link);
    }
    out.write(page, 0.15 + 0.85 * received, links);
  }
};

int main(int argc, char** argv) {
  return splitmr::guarded_main(argc, argv, [](const splitmr::Arguments& arguments) {
    if (arguments.size() != 3) throw splitmr::UsageError("Usage: page_rank LINKS FOLDER ROUNDS");
    const std::int64_t rounds = splitmr::parse_number(arguments[2], "ROUNDS", 1, 1000);
    splitmr::JobSpec spec;
    spec.output = arguments[0];
    for (int round = 1; round <= rounds; ++round) {
      spec.inputs = {spec.output};
      spec.output = arguments[1] + "/" + std::to_string(round);
      const splitmr::JobResult result = splitmr::run(Round{round == 1}, spec);
      std::cerr << "round " << round << ": " << result.counters.get("REDUCE_OUTPUT_RECORDS")
                << " pages\n";
    }
    return 0;
  });
}
