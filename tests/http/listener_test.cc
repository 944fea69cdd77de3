#include "server/http/wire/listener.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/http/wire/request_reader.h"
#include "server/port/listening_port.h"
#include "tests/http/http_client.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

constexpr size_t kEchoBodyLimit = 20'000;

// Its clients' timeouts are an hour, so a test that waited for one would fail.
HttpListenerOptions EchoOptions() {
  static auto* const memory = new MemoryBudget(1 << 30, 1 << 30);
  return {.quick_handler = [](const HttpRequest&) { return std::nullopt; },
          .handler =
              [](const HttpRequest& request, const HttpResponder& respond) {
                respond({.content_type = "text/plain",
                         .body = absl::StrCat(
                             request.method, " ", request.path, " ",
                             request.body.size(), " bytes from ",
                             request.caller.peer, " ",
                             absl::StrJoin(request.query, "|",
                                           absl::PairFormatter(":")))});
              },
          .memory = memory,
          .max_body_bytes = kEchoBodyLimit,
          .max_connection_count = 2000,
          .timeout = std::chrono::hours(1),
          .idle_timeout = std::chrono::hours(1)};
}

std::unique_ptr<HttpListener> Listen(const HttpListenerOptions& options) {
  return Unwrap(HttpListener::Start({"127.0.0.1", 0}, options));
}

constexpr char kPlainGet[] = "GET / HTTP/1.1\r\n\r\n";

class ListenerTest : public ::testing::Test {
 protected:
  std::unique_ptr<HttpListener> listener_ = Listen(EchoOptions());
  const int port_ = listener_->port();
};

TEST_F(ListenerTest, ReportsTheBoundPortAndThePeer) {
  EXPECT_EQ(listener_->address(), absl::StrCat("127.0.0.1:", port_));
  EXPECT_THAT(HttpGet(port_, "/a%20b"),
              Answers(200, "GET /a b 0 bytes from 127.0.0.1:"));
}

TEST_F(ListenerTest, DoesNotShareItsPortAndFreesItAtOnce) {
  EXPECT_THAT(HttpListener::Start({"127.0.0.1", port_}, EchoOptions()),
              FailsWith(absl::StatusCode::kUnavailable,
                        listener_->address() + ": Address already in use"));
  EXPECT_EQ(HttpGet(port_, "/").status, 200);
  listener_.reset();
  EXPECT_TRUE(HttpListener::Start({"127.0.0.1", port_}, EchoOptions()).ok());
}

TEST_F(ListenerTest, StopsWithoutWaitingForIdleClients) {
  const TestConnection halfway(port_);
  halfway.Send("GET / HTTP/1.1\r\n");
  EXPECT_EQ(HttpGet(port_, "/").status, 200);
  std::list<TestConnection> idle;
  for (int i = 0; i < 40; ++i) idle.emplace_back(port_);
  listener_.reset();
  EXPECT_EQ(idle.front().Receive().status, 0);
}

TEST_F(ListenerTest, TakesABodyUpToTheLimitWhateverItsType) {
  const std::string body(kEchoBodyLimit, 'x');
  for (const char* type :
       {"application/json", "application/x-www-form-urlencoded",
        "multipart/form-data"}) {
    EXPECT_THAT(HttpPost(port_, "/", body,
                         absl::StrCat("Content-Type: ", type, "\r\n")),
                Answers(200, "20000 bytes"));
  }
  EXPECT_THAT(HttpPost(port_, "/", body + "x"),
              Answers(413, "max_request_bytes (20000)"));
  EXPECT_THAT(Exchange(port_, "POST / HTTP/1.1\r\n\r\n"),
              Answers(200, " 0 bytes"));
}

TEST_F(ListenerTest, LimitsAChunkedBodyToo) {
  const auto send_chunks = [&](int count) {
    std::string bytes = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
    // 0x3e8 is 1,000.
    for (int i = 0; i < count; ++i)
      absl::StrAppend(&bytes, "3e8\r\n", std::string(1000, 'x'), "\r\n");
    return Exchange(port_, bytes + "0\r\n\r\n");
  };
  EXPECT_THAT(send_chunks(20), Answers(200, "20000 bytes"));
  EXPECT_THAT(send_chunks(21), Answers(413, "max_request_bytes"));
}

TEST_F(ListenerTest, RefusesALongBodyBeforeItIsSentAndACompressedOne) {
  EXPECT_THAT(
      Exchange(port_, "POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n"),
      Answers(413, "RESOURCE_EXHAUSTED"));
  EXPECT_THAT(HttpPost(port_, "/", "x", "Content-Encoding: gzip\r\n"),
              Answers(415, "uncompressed"));
}

TEST_F(ListenerTest, LimitsTheRequestLineAndTheHeaders) {
  const std::string path = "/" + std::string(8000, 'a');
  EXPECT_EQ(HttpGet(port_, path).status, 200);
  EXPECT_EQ(HttpPost(port_, path, "{}").status, 200);
  for (const size_t size : {9000U, 100'000U}) {
    EXPECT_THAT(HttpGet(port_, "/" + std::string(size, 'a')),
                Answers(414, "8192 bytes"));
  }
  const std::string header =
      absl::StrCat("Cookie: ", std::string(8000, 'a'), "\r\n");
  const std::string four = absl::StrCat(header, header, header, header);
  EXPECT_EQ(HttpGet(port_, "/", four).status, 200);
  EXPECT_THAT(HttpGet(port_, "/", four + header), Answers(431, "32768 bytes"));
}

TEST_F(ListenerTest, ExplainsWhatIsNotHttp) {
  const Reply reply = Exchange(port_, "hello\r\n\r\n");
  EXPECT_THAT(reply, Answers(400, "not valid HTTP/1.1"));
  EXPECT_EQ(reply.headers.at("Content-Type"), "application/json");
  EXPECT_EQ(reply.headers.at("X-Content-Type-Options"), "nosniff");
}

TEST_F(ListenerTest, SendsTheWholeBodyWhateverTheRange) {
  std::string ranges = "Range: bytes=0-1";
  while (ranges.size() < 8000) ranges += ",-";
  EXPECT_THAT(HttpGet(port_, "/whole", ranges + "\r\n"),
              Answers(200, "GET /whole"));
}

TEST_F(ListenerTest, CompressesOnlyWithGzip) {
  Reply reply = HttpGet(port_, "/packed", "Accept-Encoding: br, GZIP;q=.5\r\n");
  EXPECT_EQ(reply.headers["Content-Encoding"], "gzip");
  const ScratchDir files;
  EXPECT_THAT(
      RunProcess({FindProgram("gzip"), "-dc", files.Write("a.gz", reply.body)})
          .out,
      ::testing::StartsWith("GET /packed 0 bytes"));
  for (const char* refusing : {"br", "gzip;q=0, br"}) {
    EXPECT_THAT(HttpGet(port_, "/",
                        absl::StrCat("Accept-Encoding: ", refusing, "\r\n")),
                Answers(200, "GET /"));
  }
}

TEST_F(ListenerTest, AnswersHeadWithNoBody) {
  const Reply head =
      Exchange(port_, "HEAD / HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_EQ(head.status, 200);
  EXPECT_NE(head.headers.at("Content-Length"), "0");
  EXPECT_EQ(head.body, "");
}

TEST_F(ListenerTest, DecodesAnAddressAsPeopleTypeIt) {
  const Reply reply =
      HttpGet(port_, "/a+b%2f%zz%4?q=2x%2B1+x&&e=&t=a==&q=[1]&e=&n#part");
  EXPECT_THAT(reply, Answers(200, "GET /a+b/%zz%4 0 bytes"));
  EXPECT_THAT(reply.body, ::testing::EndsWith(" e:|n:|q:2x+1 x|q:[1]|t:a=="));
}

TEST_F(ListenerTest, KeepsAConnectionForRequestsSentInTurnOrTogether) {
  TestConnection connection(port_);
  connection.Send(kPlainGet);
  EXPECT_THAT(connection.Receive(), Answers(200, "GET / "));
  connection.Send(PostBytes("/one", "abc") + "\r\n" + PostBytes("/two", "d") +
                  "GET /last HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(connection.Receive(), Answers(200, "/one 3 bytes"));
  EXPECT_THAT(connection.Receive(), Answers(200, "/two 1 bytes"));
  EXPECT_THAT(connection.Receive(), Answers(200, "/last"));
  EXPECT_EQ(connection.Receive().status, 0);
  EXPECT_EQ(Exchange(port_, "GET / HTTP/1.0\r\n\r\n").headers["Connection"],
            "close");
}

TEST_F(ListenerTest, TellsAClientThatWaitsToSendItsBody) {
  TestConnection connection(port_);
  connection.Send(
      "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_EQ(connection.Receive().status, 100);
  connection.Send("{}");
  EXPECT_THAT(connection.Receive(), Answers(200, "2 bytes"));
}

TEST_F(ListenerTest, RefusesALongTrailerBehindOtherRequests) {
  TestConnection connection(port_);
  std::string bytes;
  for (int i = 0; i < 12; ++i) bytes += kPlainGet;
  connection.Send(
      bytes + "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: " +
      std::string(70'000, 'a') + "\r\n\r\n");
  for (int i = 0; i < 12; ++i) EXPECT_EQ(connection.Receive().status, 200);
  EXPECT_EQ(connection.Receive().status, 400);
}

TEST_F(ListenerTest, AThousandIdleOrSlowClientsHoldNobodyUp) {
  RaiseDescriptorLimit();
  const auto listener = Listen(EchoOptions());
  std::list<TestConnection> crowd;
  for (int i = 0; i < 1000; ++i) {
    crowd.emplace_back(listener->port())
        .Send(i % 3 == 0   ? ""
              : i % 3 == 1 ? "GET / HT"
                           : "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{");
  }
  EXPECT_EQ(HttpGet(listener->port(), "/").status, 200);
  crowd.front().Send(kPlainGet);
  EXPECT_EQ(crowd.front().Receive().status, 200);
}

TEST(RequestReaderTest, GivesTheSameRequestHoweverItsBytesArrive) {
  const std::string bytes =
      "POST /a?b=c HTTP/1.1\r\nIf-None-Match: x\r\nTransfer-Encoding: "
      "chunked\r\n\r\n2\r\nab\r\n1;e=f\r\nc\r\n0\r\nTrailer: t\r\n\r\n";
  for (size_t step = 1; step <= bytes.size(); ++step) {
    RequestReader reader(100);
    RequestReader::Result result;
    for (size_t i = 0; i < bytes.size(); i += step) {
      ASSERT_EQ(result.index(), 0) << step;
      reader.Add(bytes.substr(i, step));
      result = reader.Next();
    }
    const auto* request = std::get_if<HttpRequest>(&result);
    ASSERT_NE(request, nullptr) << step;
    EXPECT_EQ(request->body + request->path + request->if_none_match, "abc/ax");
    EXPECT_FALSE(reader.has_begun());
  }
}

TEST(RequestReaderTest, HoldsLittleOfWhatNeverEnds) {
  const std::string chunked =
      "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
  for (const auto& [start, more] :
       {std::pair<std::string, std::string>("GET /", "aaaaaa"),
        {"GET / HTTP/1.1\r\n", "a: b\r\n"},
        {chunked + "1;", "aaaaaa"},
        {chunked + "0\r\n", "a: b\r\n"}}) {
    RequestReader reader(100);
    reader.Add(start);
    size_t sent_count = 0;
    for (; reader.Next().index() == 0 && sent_count < 100'000;
         sent_count += more.size()) {
      reader.Add(more);
    }
    EXPECT_LT(sent_count, 33'000) << start;
  }
}

TEST(RequestReaderTest, RefusesALongTrailerThatComesAtOnce) {
  RequestReader reader(1 << 20);
  reader.Add("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: " +
             std::string(70'000, 'a') + "\r\n\r\n");
  EXPECT_EQ(std::get<HttpResponse>(reader.Next()).status, 400);
}

TEST(ListenerLimitsTest, GivesUpOnAnUnfinishedRequestAndAnIdleConnection) {
  HttpListenerOptions options = EchoOptions();
  options.timeout = options.idle_timeout = std::chrono::seconds(1);
  const auto listener = Listen(options);
  TestConnection in_headers(listener->port());
  in_headers.Send("GET / HTTP/1.1\r\nAccept: ");
  TestConnection in_body(listener->port());
  in_body.Send("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{");
  TestConnection idle(listener->port());
  idle.Send(kPlainGet);
  EXPECT_EQ(idle.Receive().status, 200);
  EXPECT_THAT(in_headers.Receive(), Answers(408, "within 1000 ms"));
  EXPECT_THAT(in_body.Receive(), Answers(408, "within 1000 ms"));
  EXPECT_EQ(idle.Receive().status, 0);
}

TEST(ListenerLimitsTest, AResponseThatIsNotReadHoldsItsMemoryOnlyForAWhile) {
  constexpr int64_t kBytes = 32 << 20;  // Past any socket's buffers.
  MemoryBudget memory(2 * kBytes, 2 * kBytes);
  HttpListenerOptions options = EchoOptions();
  options.memory = &memory;
  options.timeout = std::chrono::seconds(1);
  std::atomic<int64_t> held_bytes = 0;
  options.handler = [&](const HttpRequest&, const HttpResponder& respond) {
    respond({.content_type = "text/plain", .body = std::string(kBytes, 'x')});
    held_bytes = memory.held_bytes();
  };
  const auto listener = Listen(options);
  const TestConnection deaf(listener->port());
  deaf.Send(kPlainGet);
  EXPECT_TRUE(Eventually([&] { return held_bytes == kBytes; }));
  EXPECT_TRUE(Eventually([&] { return memory.held_bytes() == 0; }));
}

TEST(ListenerLimitsTest, ANewcomerDisplacesTheLongestWaitingAndNoOneAnswered) {
  HttpListenerOptions options = EchoOptions();
  options.max_connection_count = 2;
  std::array<HttpResponder, 2> responders;
  std::atomic<size_t> handled_count = 0;
  options.handler = [&](const HttpRequest&, HttpResponder respond) {
    responders.at(handled_count) = std::move(respond);
    ++handled_count;
  };
  const auto listener = Listen(options);
  TestConnection oldest(listener->port());
  TestConnection second(listener->port());
  TestConnection third(listener->port());
  EXPECT_EQ(oldest.Receive().status, 0);
  second.Send(kPlainGet);
  third.Send(kPlainGet);
  EXPECT_TRUE(Eventually([&] { return handled_count == 2; }));
  EXPECT_THAT(HttpGet(listener->port(), "/"),
              Answers(429, "max_http_connections"));
  for (const HttpResponder& respond : responders) respond({.body = "at last"});
  EXPECT_THAT(second.Receive(), Answers(200, "at last"));
  EXPECT_THAT(third.Receive(), Answers(200, "at last"));
}

TEST(ListenerLimitsTest, AnOldConnectionsResponseIsItsLast) {
  HttpListenerOptions options = EchoOptions();
  options.max_age = std::chrono::milliseconds(0);
  const auto listener = Listen(options);
  TestConnection connection(listener->port());
  connection.Send(kPlainGet);
  EXPECT_EQ(connection.Receive().headers["Connection"], "close");
  EXPECT_EQ(connection.Receive().status, 0);
}

}  // namespace
}  // namespace fitmatrix
