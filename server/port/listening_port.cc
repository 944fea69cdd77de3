#include "server/port/listening_port.h"

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <list>
#include <memory>
#include <set>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "boost/asio/io_context.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/ip/v6_only.hpp"
#include "catalog/base/status.h"

namespace fitmatrix {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

error_code Listen(const tcp::endpoint& endpoint, tcp::acceptor& acceptor) {
  error_code error;
  if (acceptor.open(endpoint.protocol(), error) ||
      acceptor.set_option(tcp::acceptor::reuse_address(true), error) ||
      // So that [::] takes IPv4 too, whatever the system's default.
      (endpoint.address().is_v6() &&
       acceptor.set_option(asio::ip::v6_only(false), error)) ||
      acceptor.bind(endpoint, error)) {
    return error;
  }
  return acceptor.listen(tcp::acceptor::max_listen_connections, error);
}

class AsioPort final : public ListeningPort {
 public:
  ~AsioPort() override {
    events_.stop();
    if (thread_.joinable()) thread_.join();
  }

  absl::Status Bind(const Address& address) {
    const auto failure = [&](absl::string_view cause) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", address.ToString(), ": ", cause));
    };
    error_code error;
    std::set<asio::ip::address> hosts;  // A name may list one twice.
    for (const auto& entry : tcp::resolver(events_).resolve(
             address.host, "0", tcp::resolver::numeric_service, error)) {
      hosts.insert(entry.endpoint().address());
    }
    if (error) return failure("the host is not known");
    number_ = static_cast<uint16_t>(address.port);
    for (const asio::ip::address& host : hosts) {
      tcp::acceptor acceptor(events_);
      error = Listen({host, number_}, acceptor);
      // To go on would send some clients to the other server.
      if (error == asio::error::address_in_use) {
        return failure(error.message() +
                       "; stop what holds the port, or choose another");
      }
      if (error) continue;
      number_ = acceptor.local_endpoint(error).port();
      acceptors_.push_back(std::move(acceptor));
    }
    return acceptors_.empty() ? failure(error.message()) : absl::OkStatus();
  }

  int number() const override { return number_; }

  void Start(Receiver receiver) override {
    receiver_ = std::move(receiver);
    for (tcp::acceptor& acceptor : acceptors_) Accept(acceptor);
    thread_ = std::thread([this] { events_.run(); });
  }

 private:
  void Accept(tcp::acceptor& acceptor) {
    acceptor.async_accept([&](error_code error, tcp::socket socket) {
      if (error) {
        // Descriptors have run out, and trying again at once would only spin.
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      } else if (!socket.non_blocking(true, error) &&
                 !socket.set_option(tcp::no_delay(true), error)) {
        receiver_(socket.release());
      }
      Accept(acceptor);
    });
  }

  asio::io_context events_;
  std::list<tcp::acceptor> acceptors_;
  uint16_t number_ = 0;
  Receiver receiver_;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ListeningPort>> ListeningPort::Open(
    const Address& address) {
  auto port = std::make_unique<AsioPort>();
  RETURN_IF_ERROR(port->Bind(address));
  return port;
}

int64_t DescriptorLimit() {
  rlimit limit = {.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int64_t>(
      std::min<rlim_t>(limit.rlim_cur, std::numeric_limits<int>::max()));
}

void RaiseDescriptorLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace fitmatrix
