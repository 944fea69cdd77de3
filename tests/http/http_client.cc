#include "tests/http/http_client.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gtest/gtest.h"
#include "tests/support/matchers.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {

TestConnection::TestConnection(int port)
    : fd_(socket(AF_INET, SOCK_STREAM, 0)) {
  const sockaddr_in address = {.sin_family = AF_INET,
                               .sin_port = htons(static_cast<uint16_t>(port)),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(connect(fd_, reinterpret_cast<const sockaddr*>(&address),
                    sizeof(address)),
            0);
}

TestConnection::~TestConnection() { close(fd_); }

void TestConnection::Send(absl::string_view bytes) const {
  // A server may answer and hang up before it has read everything.
  send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void TestConnection::FinishSending() const { shutdown(fd_, SHUT_WR); }

bool TestConnection::ReadMore() {
  std::array<char, 16384> buffer{};
  const ssize_t count = read(fd_, buffer.data(), buffer.size());
  if (count > 0) unread_.append(buffer.data(), static_cast<size_t>(count));
  return count > 0;
}

Reply TestConnection::Receive() {
  while (!absl::StrContains(unread_, "\r\n\r\n")) {
    if (!ReadMore()) return {};
  }
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(unread_, absl::MaxSplits("\r\n\r\n", 1));
  unread_ = parts.second;
  Reply reply;
  for (absl::string_view line : absl::StrSplit(parts.first, "\r\n")) {
    if (absl::ConsumePrefix(&line, "HTTP/1.1 ")) {
      EXPECT_TRUE(absl::SimpleAtoi(line.substr(0, 3), &reply.status));
    } else {
      const std::pair<std::string, std::string> header =
          absl::StrSplit(line, absl::MaxSplits(": ", 1));
      EXPECT_TRUE(reply.headers.insert(header).second) << "twice: " << line;
    }
  }
  size_t size = 0;
  if (const auto length = reply.headers.find("Content-Length");
      length != reply.headers.end()) {
    EXPECT_TRUE(absl::SimpleAtoi(length->second, &size));
  }
  while (unread_.size() < size && ReadMore()) {
  }
  reply.body = unread_.substr(0, size);
  unread_.erase(0, size);
  return reply;
}

Reply Exchange(int port, absl::string_view bytes) {
  TestConnection connection(port);
  connection.Send(bytes);
  return connection.Receive();
}

Reply HttpGet(int port, absl::string_view target, absl::string_view headers) {
  return Exchange(
      port, absl::StrCat("GET ", target, " HTTP/1.1\r\n", headers, "\r\n"));
}

Reply HttpPost(int port, absl::string_view target, absl::string_view body,
               absl::string_view headers) {
  return Exchange(port, PostBytes(target, body, headers));
}

std::string PostBytes(absl::string_view target, absl::string_view body,
                      absl::string_view headers) {
  return absl::StrCat("POST ", target,
                      " HTTP/1.1\r\nContent-Length: ", body.size(), "\r\n",
                      headers, "\r\n", body);
}

TestSite::TestSite(absl::string_view overlay, const Limits& limits) {
  const ScratchDir files;
  files.Write("site.textproto", absl::StrCat("format_version: 1\n", overlay));
  service = Unwrap(Service::Create(
      {.catalog = {files.path()}, .log_calls = false, .limits = limits}));
  http = Unwrap(HttpServer::Start({"127.0.0.1", 0}, *service));
}

}  // namespace fitmatrix
