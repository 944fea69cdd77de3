#include "server/http/wire/listener.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "boost/asio/executor_work_guard.hpp"
#include "boost/asio/post.hpp"
#include "catalog/base/status.h"
#include "server/http/wire/connection.h"
#include "server/port/listening_port.h"

namespace fitmatrix {
namespace {

class AsioListener final : public HttpListener {
 public:
  AsioListener(const std::string& host, std::unique_ptr<ListeningPort> port,
               HttpListenerOptions options)
      : hub_(std::make_shared<ConnectionHub>(std::move(options))),
        port_number_(port->number()),
        address_(Address{host, port_number_}.ToString()),
        port_(std::move(port)),
        thread_([this] { hub_->events.run(); }) {
    port_->Start([this](int descriptor) {
      boost::asio::post(hub_->events, [this, descriptor] {
        HttpConnection::Serve(hub_, descriptor);
      });
    });
  }

  ~AsioListener() override {
    port_.reset();
    boost::asio::post(hub_->events, [this] { hub_->Stop(); });
    is_listening_.reset();
    thread_.join();
    hub_->handlers.join();
  }

  const std::string& address() const override { return address_; }
  int port() const override { return port_number_; }

 private:
  const std::shared_ptr<ConnectionHub> hub_;
  const int port_number_;
  const std::string address_;
  std::unique_ptr<ListeningPort> port_;
  // Keeps the thread while there is no connection.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type>
      is_listening_{hub_->events.get_executor()};
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(
    const Address& address, HttpListenerOptions options) {
  options.max_connection_count = std::min(
      options.max_connection_count, static_cast<size_t>(DescriptorLimit() / 4));
  ASSIGN_OR_RETURN(auto port, ListeningPort::Open(address));
  return std::make_unique<AsioListener>(address.host, std::move(port),
                                        std::move(options));
}

}  // namespace fitmatrix
