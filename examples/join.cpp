// A reduce-side join of `user ID NAME` lines with `order ID ITEM` lines, giving `NAME TAB ITEM`.
//
// Both kinds are keyed by the user's id, so they meet in one reduce. The key's second field sorts a
// user before their orders, so the reduce has to remember only the name.
#include <splitmr/splitmr.h>

struct Join {
  using Key = std::tuple<std::string_view, bool>;  // id, whether it is an order
  using Value = std::string_view;
  static constexpr int group_by = 1;

  void map(splitmr::Record line, splitmr::Emitter<Join>& out) const {
    const auto [table, id, field] = splitmr::fields<3>(line.text);
    if ((table == "user" || table == "order") && !field.empty()) {
      out.emit({id, table == "order"}, Value(field.begin(), line.text.end()));
    } else if (!table.empty()) {
      ++out.counter("BAD_LINES");
    }
  }

  void reduce(Key /*first*/, splitmr::Values<Join>& rows, splitmr::Output& out) const {
    std::string name;  // A copy, since a value lasts only until the next.
    for (const std::string_view row : rows) {
      const bool is_order = std::get<1>(rows.key());
      if (!is_order) {
        if (!name.empty()) ++out.counter("REPEATED_USERS");
        name = row;
      } else if (name.empty()) {
        ++out.counter("ORDERS_WITHOUT_USER");
      } else {
        out.write(name, row);
      }
    }
  }
};

int main(int argc, char** argv) { return splitmr::main<Join>(argc, argv); }
