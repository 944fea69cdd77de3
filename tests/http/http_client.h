// A client that sends exactly the bytes that a test gives it, and a server of
// the test's own to send them to.

#ifndef FITMATRIX_TESTS_HTTP_HTTP_CLIENT_H_
#define FITMATRIX_TESTS_HTTP_HTTP_CLIENT_H_

#include <map>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "server/core/service.h"
#include "server/http/http_server.h"

namespace fitmatrix {

struct Reply {
  int status = 0;  // 0: the server closed the connection without a response.
  std::map<std::string, std::string> headers;
  std::string body;
};

// A connection to a loopback port.
class TestConnection {
 public:
  explicit TestConnection(int port);
  TestConnection(const TestConnection&) = delete;
  TestConnection& operator=(const TestConnection&) = delete;
  ~TestConnection();

  void Send(absl::string_view bytes) const;
  // Says that nothing more will be sent, and goes on listening.
  void FinishSending() const;
  // Reads one response, or until the server closes the connection.
  Reply Receive();

 private:
  // Returns false once the server has closed the connection.
  bool ReadMore();

  const int fd_;
  std::string unread_;
};

// A POST of `body`.
std::string PostBytes(absl::string_view target, absl::string_view body,
                      absl::string_view headers = "");

// Each line of `headers` ends in CRLF.
Reply Exchange(int port, absl::string_view bytes);
Reply HttpGet(int port, absl::string_view target,
              absl::string_view headers = "");
Reply HttpPost(int port, absl::string_view target, absl::string_view body,
               absl::string_view headers = "");

// The service and its HTTP port, in this process.
struct TestSite {
  // `overlay` is the text of a catalog file, without its format version.
  explicit TestSite(absl::string_view overlay = "", const Limits& limits = {});

  Reply Get(absl::string_view target, absl::string_view headers = "") const {
    return HttpGet(http->port(), target, headers);
  }
  Reply Post(absl::string_view target, absl::string_view body,
             absl::string_view headers = "") const {
    return HttpPost(http->port(), target, body, headers);
  }

  std::unique_ptr<Service> service;
  std::unique_ptr<HttpServer> http;
};

// Matches a Reply with `status` whose body contains `text`.
MATCHER_P2(Answers, status, text, "") {
  *result_listener << arg.status << " " << arg.body.substr(0, 2000);
  return arg.status == status && arg.body.find(text) != std::string::npos;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_HTTP_HTTP_CLIENT_H_
