#include "cli/lab/server.h"

// The io_context stays on one thread, and ThreadSanitizer cannot follow fences.
#define BOOST_ASIO_DISABLE_FENCED_BLOCK

// Boost 1.74's Asio uses std::exchange without including this.
#include <utility>
//
#include <fcntl.h>
#include <fmt/format.h>
#include <splitmr/detail/temporary.h>
#include <splitmr/error.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <charconv>
#include <deque>
#include <fstream>
#include <iterator>
#include <sstream>

namespace splitmr::cli {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint32_t longest_head = 16 << 10;
constexpr std::size_t most_connections = 64;
constexpr std::chrono::seconds timeout(5);

std::string decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text.substr(i + 1, 2);
    unsigned char byte = text[i] == '+' ? ' ' : text[i];
    if (byte == '%' && digits.size() == 2 &&
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end())
      i += 2;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Query parse_query(std::string_view text) {
  Query query;
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, text.find('&'));
    const std::string_view name = pair.substr(0, pair.find('='));
    query[decoded(name)] = decoded(pair.substr(std::min(name.size() + 1, pair.size())));
    text.remove_prefix(std::min(pair.size() + 1, text.size()));
  }
  return query;
}

// Compares in constant time, so that timing reveals nothing about the secret.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

// A tunnel such as ssh's may bring any port, and a browser leaves out port 80.
bool is_loopback(std::string_view host) {
  if (const std::size_t end = host.find_last_not_of("0123456789");
      end != host.npos && host[end] == ':')
    host = host.substr(0, end);
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

// Linux lists each socket with its two ends and its owner.
bool is_from_this_user(const tcp::socket& socket) {
  error_code error;
  const auto in_hex = [](const tcp::endpoint& end) {
    return fmt::format("{:08X}:{:04X}", htonl(end.address().to_v4().to_uint()), end.port());
  };
  const std::string client = in_hex(socket.remote_endpoint(error));
  const std::string server = in_hex(socket.local_endpoint(error));
  std::ifstream table("/proc/net/tcp");
  for (std::string line; std::getline(table, line);) {
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    if (fields.size() > 7 && fields[1] == client && fields[2] == server)
      return fields[7] == std::to_string(geteuid());
  }
  return false;
}

// One request and its answer.
struct Exchange {
  explicit Exchange(tcp::socket its_socket)
      : socket(std::move(its_socket)), timer(socket.get_executor()) {
    parser.header_limit(longest_head);
    parser.body_limit(0);
  }

  void close() {
    error_code ignored;
    socket.close(ignored);
    timer.cancel();
  }

  tcp::socket socket;
  asio::steady_timer timer;
  boost::beast::flat_buffer buffer{2 * longest_head};
  http::request_parser<http::string_body> parser;
  http::response<http::string_body> response;
};

void limit_time(const std::shared_ptr<Exchange>& exchange) {
  exchange->timer.expires_after(timeout);
  exchange->timer.async_wait([exchange](const error_code& error) {
    if (!error) exchange->close();
  });
}

// Reads all that the client still sends. Closing with unread input would reset the connection, and
// the client could lose the answer.
void read_to_end(const std::shared_ptr<Exchange>& exchange) {
  exchange->buffer.clear();
  exchange->socket.async_read_some(exchange->buffer.prepare(longest_head),
                                   [exchange](const error_code& error, std::size_t /*bytes*/) {
                                     error ? exchange->close() : read_to_end(exchange);
                                   });
}

void answer(const std::shared_ptr<Exchange>& exchange, Response given) {
  http::response<http::string_body>& response = exchange->response;
  response.result(given.status);
  response.set(http::field::content_type, given.type);
  if (!given.location.empty()) response.set(http::field::location, given.location);
  response.set(http::field::cache_control, "no-store");
  response.set("Content-Security-Policy",
               "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
               "connect-src 'self'; img-src data:; frame-ancestors 'none'; "
               "base-uri 'none'; form-action 'none'");
  response.set("Referrer-Policy", "same-origin");
  response.set("X-Content-Type-Options", "nosniff");
  response.keep_alive(false);
  response.body() = std::move(given.body);
  response.prepare_payload();
  limit_time(exchange);
  http::async_write(exchange->socket, response,
                    [exchange](error_code error, std::size_t /*bytes*/) {
                      exchange->socket.shutdown(tcp::socket::shutdown_send, error);
                      read_to_end(exchange);
                    });
}

}  // namespace

struct Server::State {
  void accept() {
    acceptor.async_accept([this](const error_code& error, tcp::socket socket) {
      if (!error) serve(std::make_shared<Exchange>(std::move(socket)));
      accept();
    });
  }

  // At the limit, the oldest connection is closed, so that idle ones cannot shut the user out.
  void serve(const std::shared_ptr<Exchange>& exchange) {
    fcntl(exchange->socket.native_handle(), F_SETFD, FD_CLOEXEC);
    std::erase_if(open, [](const std::weak_ptr<Exchange>& one) { return one.expired(); });
    if (open.size() >= most_connections) {
      open.front().lock()->close();
      open.pop_front();
    }
    open.push_back(exchange);
    limit_time(exchange);
    http::async_read(exchange->socket, exchange->buffer, exchange->parser,
                     [this, exchange](const error_code& error, std::size_t /*bytes*/) {
                       answer(exchange, !error ? respond(*exchange)
                                        : error == http::error::header_limit
                                            ? refusal(431, "The request is too long.")
                                        : error == http::error::body_limit
                                            ? refusal(413, "A request may have no body.")
                                            : refusal(400, "The request is malformed."));
                     });
  }

  Response respond(const Exchange& exchange) {
    const http::request<http::string_body>& request = exchange.parser.get();
    const std::string host(request[http::field::host]);
    const std::string target(request.target());
    const bool is_our_host = request.count(http::field::host) == 1 && is_loopback(host);
    const bool is_our_page =
        request.count(http::field::origin) == 0 || request[http::field::origin] == "http://" + host;
    if (is_our_host && !ticket.empty() && target == ticket && is_from_this_user(exchange.socket)) {
      ticket.clear();
      return {.status = 303, .location = root};
    }
    if (!is_our_host || !is_our_page || !starts_with_secret(target, root))
      return refusal(403, "Open the address that splitmr lab printed, in full.");
    if (request.method() != http::verb::get && request.method() != http::verb::post)
      return refusal(405, "Use GET or POST.");
    const std::size_t mark = std::min(target.find('?'), target.size());
    return handler({request.method() == http::verb::post,
                    target.substr(root.size(), mark - root.size()),
                    parse_query(target.substr(std::min(mark + 1, target.size())))});
  }

  Handler handler;
  std::string root = with_random_digits(with_random_digits("/")) + "/";
  std::string ticket;  // a path that leads to the root; empty once it is used
  std::string port;
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  std::deque<std::weak_ptr<Exchange>> open;
};

Server::Server(std::uint16_t port, Handler handler) try : state_(std::make_unique<State>()) {
  state_->handler = std::move(handler);
  state_->acceptor = tcp::acceptor(state_->io, {asio::ip::address_v4::loopback(), port});
  fcntl(state_->acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  state_->port = std::to_string(state_->acceptor.local_endpoint().port());
} catch (const boost::system::system_error& error) {
  throw Error(fmt::format("cannot listen on port {}: {}. Leave out --port, or give another.", port,
                          error.code().message()));
}

Server::~Server() = default;

std::string Server::url() const { return "http://127.0.0.1:" + state_->port + state_->root; }

std::string Server::url_for_command_line() {
  state_->ticket = with_random_digits("/open-");
  return "http://127.0.0.1:" + state_->port + state_->ticket;
}

void Server::run() {
  state_->accept();
  state_->io.run();
}

}  // namespace splitmr::cli
