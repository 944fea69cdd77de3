// The real `fitmatrix serve`, on free loopback ports.
//
//   ServerProcess server({"--http_listen=127.0.0.1:0"});
//   RunProcess({FitmatrixBinary(), "matrix", "--server=" + server.address()});

#ifndef FITMATRIX_TESTS_SUPPORT_SERVER_PROCESS_H_
#define FITMATRIX_TESTS_SUPPORT_SERVER_PROCESS_H_

#include <string>
#include <vector>

#include "tests/support/process.h"

namespace fitmatrix {

// The first text under `key` in `log`. REQUIRES: there is one.
std::string LoggedValue(const std::string& log, const std::string& key);

class ServerProcess : public Process {
 public:
  // Returns once it listens, or ends the test program with its log.
  explicit ServerProcess(const std::vector<std::string>& flags = {});

  // Unless the test has ended the server, stops it and expects a clean exit, so
  // that a sanitizer's finding fails the test.
  ~ServerProcess();

  // HOST:PORT. That of HTTP is empty without its flag.
  const std::string& address() const { return address_; }
  const std::string& http_address() const { return http_address_; }

  // Returns whether `text` appears in the log in time.
  bool AwaitLog(const std::string& text);

  // As Process::Wait(). The server's exit is then the test's to judge.
  int AwaitExit();

 private:
  std::string address_;
  std::string http_address_;
  bool is_awaited_ = false;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_SERVER_PROCESS_H_
