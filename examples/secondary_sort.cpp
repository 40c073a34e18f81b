// Secondary sort: from lines of `CITY TEMPERATURE`, each city's three warmest readings.
//
// The temperature is part of the key, so the shuffle sorts it. The reduce then reads a city's
// readings warmest first, and needs no memory however many there are.
#include <splitmr/splitmr.h>

struct Warmest {
  using Key = std::tuple<std::string_view, splitmr::Descending<double>>;
  using Value = splitmr::Nothing;
  static constexpr int group_by = 1;  // One reduce call for each city, not for each whole key.

  void map(splitmr::Record line, splitmr::Emitter<Warmest>& out) const {
    const auto [city, reading] = splitmr::fields<2>(line.text);
    if (const auto degrees = splitmr::to_number<double>(reading)) {
      out.emit({city, *degrees});
    } else if (!city.empty()) {
      ++out.counter("BAD_LINES");
    }
  }

  void reduce(Key /*first*/, splitmr::Values<Warmest>& readings, splitmr::Output& out) const {
    int rank = 0;
    for ([[maybe_unused]] const Value nothing : readings) {
      const auto [city, degrees] = readings.key();
      out.write(city, ++rank, degrees);
      if (rank == 3) break;
    }
  }
};

int main(int argc, char** argv) { return splitmr::main<Warmest>(argc, argv); }
