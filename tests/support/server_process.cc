#include "tests/support/server_process.h"

#include <csignal>
#include <cstddef>
#include <cstdlib>

#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace fitmatrix {
namespace {

std::vector<std::string> ServeCommand(const std::vector<std::string>& flags) {
  // At a lower priority, tests that run beside this one would starve its
  // sweeps.
  std::vector<std::string> argv = {
      FitmatrixBinary(), "serve", "--listen=127.0.0.1:0", "--sweep_niceness=0"};
  argv.insert(argv.end(), flags.begin(), flags.end());
  return argv;
}

}  // namespace

std::string LoggedValue(const std::string& log, const std::string& key) {
  const std::string opening = "\"" + key + "\":\"";
  const size_t begin = log.find(opening) + opening.size();
  return log.substr(begin, log.find('"', begin) - begin);
}

ServerProcess::ServerProcess(const std::vector<std::string>& flags)
    : Process(ServeCommand(flags)) {
  if (!AwaitLog(R"("event":"listening")")) {
    ADD_FAILURE() << "the server did not start:\n" << err();
    std::abort();
  }
  address_ = LoggedValue(err(), "grpc");
  http_address_ = LoggedValue(err(), "http");
}

ServerProcess::~ServerProcess() {
  if (is_awaited_) return;
  Signal(SIGTERM);
  EXPECT_EQ(Wait(), 0) << err();
}

bool ServerProcess::AwaitLog(const std::string& text) {
  const auto is_logged = [&] { return absl::StrContains(err(), text); };
  Eventually([&] { return is_logged() || HasExited(); });
  return is_logged();
}

int ServerProcess::AwaitExit() {
  is_awaited_ = true;
  return Wait();
}

}  // namespace fitmatrix
