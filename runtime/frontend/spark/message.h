// What splitmr and Java say to each other: a row of fields. A field is its length, in four bytes
// with the most significant first, and then its bytes. A number is written in digits.
// spark/splitmr_spark/java/Message.java is the other half.
#pragma once

#include <splitmr/error.h>
#include <splitmr/file.h>

#include <optional>
#include <ranges>
#include <string>
#include <tuple>

namespace splitmr::spark {

template <class First, class Second>
auto fields_of(std::pair<First, Second>& pair) {
  return std::tie(pair.first, pair.second);
}

// Beside text and numbers, a field may be an optional, a vector, a pair, or a struct for which
// fields_of() gives a tuple of references.
class Message {
 public:
  Message() = default;
  explicit Message(std::string bytes) : bytes_(std::move(bytes)) {}

  template <class... Fields>
  static Message of(const Fields&... fields) {
    Message message;
    (message.put(fields), ...);
    return message;
  }

  // On a pipe, a message is itself one field.
  static Message read(const File& pipe);
  void write(const File& pipe) const;

  const std::string& bytes() const { return bytes_; }
  bool has_more() const { return taken_ < bytes_.size(); }

  template <class Field>
  void put(const Field& field) {
    if constexpr (std::convertible_to<Field, std::string_view>) {
      put_text(field);
    } else if constexpr (std::integral<Field> || std::is_enum_v<Field>) {
      put_text(std::to_string(static_cast<std::int64_t>(field)));
    } else if constexpr (requires { field.has_value(); }) {
      put(field.has_value());
      if (field) put(*field);
    } else if constexpr (std::ranges::range<Field>) {
      put(field.size());
      for (const auto& item : field) put(item);
    } else {
      std::apply([&](auto&... each) { (put(each), ...); }, fields_of(const_cast<Field&>(field)));
    }
  }

  // The next field. A string_view lasts as long as the message.
  template <class Field = std::string_view>
  Field take() {
    Field field{};
    if constexpr (std::convertible_to<Field, std::string_view>) {
      field = take_text();
    } else if constexpr (std::integral<Field> || std::is_enum_v<Field>) {
      field = static_cast<Field>(std::stoll(take<std::string>()));
    } else if constexpr (requires { field.has_value(); }) {
      if (take<bool>()) field = take<typename Field::value_type>();
    } else if constexpr (std::ranges::range<Field>) {
      field.resize(take<std::size_t>());
      for (auto& item : field) item = take<typename Field::value_type>();
    } else {
      std::apply([&]<class... Each>(Each&... each) { ((each = take<Each>()), ...); },
                 fields_of(field));
    }
    return field;
  }

 private:
  void put_text(std::string_view text);
  std::string_view take_text();

  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace splitmr::spark
