#include "engine/job/shipping.h"

#include <filesystem>

namespace splitmr {
namespace {

bool is_task() { return shipment != nullptr && !shipment->folder.empty(); }

}  // namespace

Answer once(const std::function<Answer()>& find_out) {
  if (shipment == nullptr) return find_out();
  if (is_task()) return shipment->answers.at(shipment->answers_given++);
  return shipment->answers.emplace_back(find_out());
}

std::string shipped(const std::string& path, bool keeps_name) {
  if (shipment == nullptr) return path;
  const Answer whole = once([&] {
    std::error_code ignored;  // Whoever opens it says what is wrong.
    const std::filesystem::path real = std::filesystem::canonical(path, ignored);
    return Answer{shipment->files.emplace_back(keeps_name ? path : real.native())};
  });
  return is_task() ? shipment->folder + whole.front() : path;
}

void ship_settings(Settings& settings) {
  if (shipment == nullptr) return;
  const Answer pairs = once([&] {
    Answer answer;
    for (const auto& [key, value, source] : settings.entries()) {
      if (source != "command line" && settings.is_set(key))
        answer.insert(answer.end(), {key, value});
    }
    return answer;
  });
  for (std::size_t i = 0; is_task() && i < pairs.size(); i += 2)
    settings.set(pairs[i], pairs[i + 1]);
}

}  // namespace splitmr
