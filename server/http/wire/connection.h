// One client's connection, from its first byte to its close, and what all of a
// listener's connections share. Only the listener's own thread may use them.

#ifndef FITMATRIX_SERVER_HTTP_WIRE_CONNECTION_H_
#define FITMATRIX_SERVER_HTTP_WIRE_CONNECTION_H_

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/asio/thread_pool.hpp"
#include "server/core/call.h"
#include "server/core/memory_budget.h"
#include "server/http/wire/listener.h"
#include "server/http/wire/request_reader.h"
#include "server/http/wire/response_writer.h"

namespace fitmatrix {

class HttpConnection;

// A thread that has just responded may still be inside Asio when the listener
// ends, so each connection shares in owning this.
struct ConnectionHub {
  explicit ConnectionHub(HttpListenerOptions given)
      : options(std::move(given)), handlers(options.handler_thread_count) {}

  // Returns false if every connection has a request in hand.
  bool CloseLongestWaiting();
  // Closes those that wait, and makes the others' responses their last.
  void Stop();

  const HttpListenerOptions options;
  boost::asio::io_context events{/*concurrency_hint=*/1};
  boost::asio::thread_pool handlers;
  // Every open connection is in one of these, the earliest to join it first.
  std::list<HttpConnection*> waiting;  // For a request, or the rest of one.
  std::list<HttpConnection*> answering;
  bool is_stopping = false;
};

class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  // Takes over a socket from a ListeningPort, and returns at once. The
  // connection lives until it closes.
  static void Serve(const std::shared_ptr<ConnectionHub>& hub, int descriptor);

  HttpConnection(std::shared_ptr<ConnectionHub> hub,
                 boost::asio::ip::tcp::socket socket);

 private:
  friend struct ConnectionHub;

  enum class Stage : uint8_t {
    kIdle,
    kReading,
    kHandling,
    kWriting,
    kLingering,
    kClosed
  };

  // Abandons whatever the last stage was waiting for.
  void Enter(Stage stage);
  void TimeOutAfter(std::chrono::milliseconds time);
  // Wraps `step` for Asio. It is dropped if the stage has changed meanwhile.
  template <typename Step>
  auto InThisStage(Step step);

  void AwaitRequest(std::chrono::milliseconds patience);
  void Receive();
  void Parse();
  void Handle(HttpRequest request);
  // Unlike the rest, it is for any thread.
  void Respond(HttpResponse response, ResponseStyle style);
  void WatchForLeaving();
  void Refuse(HttpResponse refusal);
  void Send(EncodedResponse response);
  void Linger();
  void Close();

  const std::shared_ptr<ConnectionHub> hub_;
  boost::asio::ip::tcp::socket socket_;
  boost::asio::steady_timer timer_;
  const CallClock::time_point opened_ = CallClock::now();
  std::string peer_;
  std::list<HttpConnection*>* list_ = &hub_->waiting;
  std::list<HttpConnection*>::iterator place_;  // In that list.

  Stage stage_ = Stage::kIdle;
  uint64_t stage_count_ = 0;
  RequestReader reader_;
  const std::shared_ptr<MemoryAccount> account_ =
      std::make_shared<MemoryAccount>();
  // For the body of the request, and then of its response. While a handler has
  // the request, this is the responder's.
  MemoryLease memory_;
  std::stop_source leaving_{std::nostopstate};
  size_t early_byte_count_ = 0;  // Of the response; see WatchForLeaving().
  EncodedResponse response_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_WIRE_CONNECTION_H_
