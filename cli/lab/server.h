// A private web server: the seam between splitmr and Boost.Beast.
//
// It listens on loopback alone. Other users of the machine are kept out by a random token in its
// URL. Other sites in the user's browser are kept out by that too, and by the Host and Origin of
// their requests.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace splitmr::cli {

using Query = std::map<std::string, std::string, std::less<>>;

struct Request {
  bool is_post = false;
  std::string name;  // what follows the token
  Query query;
};

struct Response {
  int status = 200;
  std::string body;
  const char* type = "application/json";
  std::string location;  // of a redirect
};

inline Response refusal(int status, std::string why) {
  return {status, std::move(why), "text/plain; charset=utf-8"};
}

class Server {
 public:
  using Handler = std::function<Response(const Request&)>;

  // A port of 0 is any that is free.
  Server(std::uint16_t port, Handler handler);
  ~Server();

  std::string url() const;
  // Any user can read a command line. So this URL leads to the other only once, and only for a
  // process of this user.
  std::string url_for_command_line();
  // Answers one request at a time, for ever.
  void run();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace splitmr::cli
