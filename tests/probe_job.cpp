// A job whose output shows all that a job can see: offsets, paths, tasks, settings and the order of
// its values. A line is `GROUP,REST`.
#include <splitmr/splitmr.h>

struct Probe {
  using Key = std::tuple<std::string_view, splitmr::Descending<double>>;
  using Value = std::tuple<std::string_view, std::string_view, std::int64_t>;
  static constexpr int group_by = 1;

  bool shows_places = true;

  void setup(splitmr::Task& task) { shows_places = task.settings().flag("probe.places", true); }

  void map(splitmr::Record line, splitmr::Emitter<Probe>& out) const {
    if (line.text == "fail") throw std::runtime_error("the probe was told to fail");
    ++out.counter("PROBE", "LINES");
    const std::string_view group = line.whole().substr(0, line.whole().find(','));
    const Key key{group, {static_cast<double>(line.text.size() % 3) - 0.5}};
    if (!shows_places) return out.emit(key, {line.text, "", 0});
    out.emit(key, {line.text, out.task().path(), line.offset});
  }

  void combine(Key key, splitmr::Values<Probe>& values, splitmr::Emitter<Probe>& out) const {
    for (const Value& value : values) out.emit(key, value);
  }

  void reduce(Key first, splitmr::Values<Probe>& values, splitmr::Output& out) const {
    out.write("group", first);
    for (const Value& value : values) out.write(values.key(), value);
  }

  void cleanup(splitmr::Output& out) const { out.write("end of reduce", out.task().id); }
};

int main(int argc, char** argv) { return splitmr::main<Probe>(argc, argv); }
