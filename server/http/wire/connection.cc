// Idle -> Reading -> Handling -> Writing -> Idle, or Lingering -> Closed
//
// Every stage but Handling has a time limit, which no trickle of bytes extends.

#include "server/http/wire/connection.h"

#include <unistd.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "boost/asio/post.hpp"
#include "boost/asio/write.hpp"

namespace fitmatrix {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// For a client to take its last response while the server stops or hangs up.
constexpr std::chrono::seconds kPartingTime(1);
// A probe must get through a full budget, in however many pieces it comes.
constexpr size_t kFreeRequestBytes = 4 << 10;

// Passes on what has arrived, without waiting. Returns false if the client will
// send no more.
template <typename Take>
bool ReadArrived(tcp::socket& socket, const Take& take) {
  std::array<char, 16 << 10> bytes;
  error_code error;
  const size_t count = socket.read_some(asio::buffer(bytes), error);
  take(absl::string_view(bytes.data(), count));
  return !error || error == asio::error::would_block;
}

}  // namespace

bool ConnectionHub::CloseLongestWaiting() {
  if (waiting.empty()) return false;
  waiting.front()->Close();
  return true;
}

void ConnectionHub::Stop() {
  is_stopping = true;
  while (CloseLongestWaiting()) {
  }
  for (HttpConnection* connection : answering) {
    if (connection->stage_ == HttpConnection::Stage::kWriting)
      connection->TimeOutAfter(kPartingTime);
  }
}

void HttpConnection::Serve(const std::shared_ptr<ConnectionHub>& hub,
                           int descriptor) {
  tcp::socket socket(hub->events);
  // Only a new socket's address family matters to Asio.
  if (error_code error; socket.assign(tcp::v4(), descriptor, error)) {
    close(descriptor);
    return;
  }
  const size_t limit = hub->options.max_connection_count;
  const bool has_room = hub->waiting.size() + hub->answering.size() < limit ||
                        hub->CloseLongestWaiting();
  const auto connection =
      std::make_shared<HttpConnection>(hub, std::move(socket));
  if (has_room) return connection->AwaitRequest(hub->options.timeout);
  connection->Refuse(JsonError(absl::ResourceExhaustedError(
      absl::StrCat("max_http_connections: ", limit,
                   " requests are in progress; try again later"))));
}

HttpConnection::HttpConnection(std::shared_ptr<ConnectionHub> hub,
                               tcp::socket socket)
    : hub_(std::move(hub)),
      socket_(std::move(socket)),
      timer_(hub_->events),
      place_(list_->insert(list_->end(), this)),
      reader_(hub_->options.max_body_bytes),
      memory_(hub_->options.memory, account_) {
  // Asio keeps its own note of blocking. If either of these fails, so will the
  // first read.
  error_code error;
  error = socket_.non_blocking(true, error);
  const tcp::endpoint peer = socket_.remote_endpoint(error);
  peer_ = Address{peer.address().to_string(), peer.port()}.ToString();
}

void HttpConnection::Enter(Stage stage) {
  stage_ = stage;
  ++stage_count_;
  timer_.cancel();
  error_code ignored;
  ignored = socket_.cancel(ignored);
  auto& list = stage == Stage::kHandling || stage == Stage::kWriting
                   ? hub_->answering
                   : hub_->waiting;
  list.splice(list.end(), *std::exchange(list_, &list), place_);
}

template <typename Step>
auto HttpConnection::InThisStage(Step step) {
  return [self = shared_from_this(), count = stage_count_, step](
             error_code error, auto... /*byte_count*/) {
    if (self->stage_count_ == count && error != asio::error::operation_aborted)
      step(error);
  };
}

void HttpConnection::TimeOutAfter(std::chrono::milliseconds time) {
  timer_.expires_after(time);
  timer_.async_wait(InThisStage([this, time](error_code /*none*/) {
    if (stage_ != Stage::kReading) return Close();
    Refuse(JsonError(408, absl::DeadlineExceededError(absl::StrCat(
                              "the request did not arrive whole within ",
                              time.count(), " ms"))));
  }));
}

void HttpConnection::AwaitRequest(std::chrono::milliseconds patience) {
  Enter(Stage::kIdle);
  TimeOutAfter(patience);
  Parse();  // The next request may have come with the last.
}

void HttpConnection::Receive() {
  socket_.async_wait(
      tcp::socket::wait_read, InThisStage([this](error_code /*seen_below*/) {
        if (ReadArrived(socket_,
                        [&](absl::string_view bytes) { reader_.Add(bytes); })) {
          return Parse();
        }
        if (stage_ == Stage::kIdle) return Close();
        Refuse(JsonError(absl::InvalidArgumentError(
            "the request is not valid HTTP/1.1: it ended early")));
      }));
}

void HttpConnection::Parse() {
  if (stage_ == Stage::kIdle && reader_.has_begun()) {
    Enter(Stage::kReading);
    TimeOutAfter(hub_->options.timeout);
  }
  RequestReader::Result result = reader_.Next();
  if (auto* refusal = std::get_if<HttpResponse>(&result))
    return Refuse(std::move(*refusal));
  auto* const request = std::get_if<HttpRequest>(&result);
  const size_t held_bytes =
      request != nullptr ? request->body.size() : reader_.held_bytes();
  if (const absl::Status held = memory_.Resize(
          held_bytes > kFreeRequestBytes ? static_cast<int64_t>(held_bytes)
                                         : 0);
      !held.ok()) {
    return Refuse(JsonError(held));
  }
  if (request != nullptr) return Handle(std::move(*request));
  if (!reader_.TakeWishToContinue()) return Receive();
  asio::async_write(
      socket_, asio::buffer(kContinueResponse.data(), kContinueResponse.size()),
      InThisStage([this](error_code /*seen_next*/) { Receive(); }));
}

void HttpConnection::Handle(HttpRequest request) {
  Enter(Stage::kHandling);
  ResponseStyle style = reader_.style();
  style.keeps_alive &= CallClock::now() - opened_ < hub_->options.max_age;
  leaving_ = std::stop_source();
  request.caller = {.transport = Transport::kHttp,
                    .peer = peer_,
                    .has_left = leaving_.get_token(),
                    .account = account_};
  if (std::optional<HttpResponse> response =
          hub_->options.quick_handler(request)) {
    return Send(EncodeResponse(*std::move(response), style));
  }
  WatchForLeaving();
  // The listener's thread must outlast the wait.
  hub_->events.get_executor().on_work_started();
  asio::post(hub_->handlers, [self = shared_from_this(), style,
                              request = std::move(request)]() mutable {
    self->hub_->options.handler(std::move(request),
                                [self, style](HttpResponse response) {
                                  self->Respond(std::move(response), style);
                                });
  });
}

void HttpConnection::Respond(HttpResponse response, ResponseStyle style) {
  memory_.Settle(std::ssize(response.body));
  // Compressing takes too long for the listener's thread or a sweep's.
  asio::post(hub_->handlers, [self = shared_from_this(), style,
                              response = std::move(response)]() mutable {
    EncodedResponse encoded = EncodeResponse(std::move(response), style);
    asio::post(self->hub_->events,
               [self, encoded = std::move(encoded)]() mutable {
                 self->hub_->events.get_executor().on_work_finished();
                 self->Send(std::move(encoded));
               });
  });
}

// A client that has closed, and one that has only finished sending, as netcat
// does, look the same until something is written. So the response's first byte
// goes early, and only the first of the two resets the connection.
void HttpConnection::WatchForLeaving() {
  if (reader_.is_full()) return;  // Of requests that wait their turn.
  socket_.async_wait(
      tcp::socket::wait_read, InThisStage([this](error_code /*seen_below*/) {
        if (ReadArrived(socket_,
                        [&](absl::string_view bytes) { reader_.Add(bytes); })) {
          return WatchForLeaving();
        }
        error_code error;
        early_byte_count_ =
            socket_.write_some(asio::buffer(&kFirstResponseByte, 1), error);
        socket_.async_wait(tcp::socket::wait_error,
                           InThisStage([this](error_code /*any*/) {
                             leaving_.request_stop();
                           }));
      }));
}

void HttpConnection::Refuse(HttpResponse refusal) {
  reader_.Abandon();
  Send(EncodeResponse(std::move(refusal), {}));
}

void HttpConnection::Send(EncodedResponse response) {
  Enter(Stage::kWriting);
  TimeOutAfter(hub_->is_stopping ? kPartingTime : hub_->options.timeout);
  response_ = std::move(response);
  memory_.Settle(std::ssize(response_.body));
  const std::array<asio::const_buffer, 2> parts = {
      asio::buffer(response_.head) + std::exchange(early_byte_count_, 0),
      asio::buffer(response_.body)};
  asio::async_write(
      socket_, parts, InThisStage([this](error_code error) {
        const bool keeps_alive = std::exchange(response_, {}).keeps_alive;
        memory_.Release();
        if (error || hub_->is_stopping) return Close();
        if (keeps_alive) return AwaitRequest(hub_->options.idle_timeout);
        Enter(Stage::kLingering);
        TimeOutAfter(kPartingTime);
        error = socket_.shutdown(tcp::socket::shutdown_send, error);
        Linger();
      }));
}

// Closing with bytes unread would reset the connection, and the client might
// never see the response.
void HttpConnection::Linger() {
  socket_.async_wait(tcp::socket::wait_read,
                     InThisStage([this](error_code /*seen_below*/) {
                       if (ReadArrived(socket_, [](absl::string_view) {}))
                         return Linger();
                       Close();
                     }));
}

void HttpConnection::Close() {
  Enter(Stage::kClosed);
  list_->erase(place_);
  memory_.Release();
  error_code ignored;
  ignored = socket_.close(ignored);
}

}  // namespace fitmatrix
