#include "server/http/wire/listener.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "boost/asio/ip/v6_only.hpp"
#include "boost/asio/post.hpp"
#include "catalog/base/status.h"
#include "server/http/wire/connection.h"

namespace fitmatrix {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

class AsioListener final : public HttpListener {
 public:
  explicit AsioListener(HttpListenerOptions options)
      : hub_(std::make_shared<ConnectionHub>(std::move(options))) {}

  ~AsioListener() override {
    if (!thread_.joinable()) return;
    asio::post(hub_->events, [this] {
      error_code ignored;
      ignored = acceptor_.close(ignored);
      pause_.cancel();
      hub_->Stop();
    });
    thread_.join();
    hub_->handlers.join();
  }

  absl::Status Open(const Address& address) {
    const auto failure = [&](absl::string_view cause) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", address.ToString(), ": ", cause));
    };
    error_code error;
    const auto found = tcp::resolver(hub_->events)
                           .resolve(address.host, absl::StrCat(address.port),
                                    tcp::resolver::numeric_service, error);
    if (error) return failure("the host is not known");
    for (const auto& entry : found) {
      error = Listen(entry.endpoint());
      if (!error) break;
      if (error == asio::error::address_in_use) {
        return failure(error.message() +
                       "; stop what holds the port, or choose another");
      }
    }
    if (error) return failure(error.message());
    port_ = acceptor_.local_endpoint(error).port();
    address_ = Address{address.host, port_}.ToString();
    Accept();
    thread_ = std::thread([this] { hub_->events.run(); });
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }
  int port() const override { return port_; }

 private:
  error_code Listen(const tcp::endpoint& endpoint) {
    acceptor_ = tcp::acceptor(hub_->events);
    error_code error;
    if (acceptor_.open(endpoint.protocol(), error) ||
        acceptor_.set_option(tcp::acceptor::reuse_address(true), error) ||
        // So that [::] takes IPv4 too, whatever the system's default.
        (endpoint.address().is_v6() &&
         acceptor_.set_option(asio::ip::v6_only(false), error)) ||
        acceptor_.bind(endpoint, error)) {
      return error;
    }
    return acceptor_.listen(tcp::acceptor::max_listen_connections, error);
  }

  void Accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (!error) {
        HttpConnection::Serve(hub_, std::move(socket));
        return Accept();
      }
      // Descriptors have run out, and trying again at once would only spin.
      hub_->CloseLongestWaiting();
      pause_.expires_after(std::chrono::milliseconds(10));
      pause_.async_wait([this](error_code /*cancelled*/) {
        if (acceptor_.is_open()) Accept();
      });
    });
  }

  const std::shared_ptr<ConnectionHub> hub_;
  tcp::acceptor acceptor_{hub_->events};
  asio::steady_timer pause_{hub_->events};
  std::string address_;
  int port_ = 0;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(
    const Address& address, HttpListenerOptions options) {
  if (rlimit files = {}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    options.max_connection_count =
        std::min<rlim_t>(options.max_connection_count, files.rlim_cur / 2);
  }
  auto listener = std::make_unique<AsioListener>(std::move(options));
  RETURN_IF_ERROR(listener->Open(address));
  return listener;
}

}  // namespace fitmatrix
