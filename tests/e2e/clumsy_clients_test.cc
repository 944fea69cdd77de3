// What the whole process does when its log is not read, and as connections age.

#include <sys/stat.h>

#include <csignal>
#include <cstdint>
#include <fstream>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/raw_call.h"
#include "tests/support/server_process.h"

namespace fitmatrix {
namespace {

int64_t DroppedLineCount(const std::string& http_address) {
  const std::string metrics =
      RunProcess({FindProgram("curl"), "-s", http_address + "/metrics"}).out;
  int64_t count = -1;
  for (absl::string_view line : absl::StrSplit(metrics, '\n')) {
    if (absl::ConsumePrefix(&line, "fitmatrix_log_lines_dropped_total ")) {
      EXPECT_TRUE(absl::SimpleAtoi(line, &count));
    }
  }
  return count;
}

TEST(ClumsyClientsTest, ALogThatIsNotReadHoldsUpNoCallAndNoExit) {
  const ScratchDir files;
  const std::string pipe = files.PathOf("log");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  Process server({"/bin/sh", "-c", R"(exec "$@" 2>"$0")", pipe,
                  FitmatrixBinary(), "serve", "--listen=127.0.0.1:0",
                  "--http_listen=127.0.0.1:0"});
  std::ifstream log(pipe);
  std::string listening;
  ASSERT_TRUE(std::getline(log, listening));
  const std::string http = LoggedValue(listening, "http");
  EXPECT_EQ(DroppedLineCount(http), 0);

  // A line is over 100 bytes, so the pipe holds under 700, and the queue 8,192.
  constexpr int kCallCount = 10'000;
  const RawChannel channel(LoggedValue(listening, "grpc"));
  for (int i = 0; i < kCallCount; ++i) {
    ASSERT_EQ(RawCall(channel, kEvaluatePath, "").Finish().code(),
              absl::StatusCode::kInvalidArgument);
  }
  EXPECT_GT(DroppedLineCount(http), kCallCount - 8192 - 700);
  EXPECT_LT(DroppedLineCount(http), kCallCount - 8192);
  server.Signal(SIGTERM);
  EXPECT_EQ(server.Wait(), 0);
}

TEST(ClumsyClientsTest, LeakedConnectionsTakeNeitherHealthNorThePortForGood) {
  const Process server({"/bin/sh", "-c", R"(ulimit -n 128 && exec "$0" "$@")",
                        FitmatrixBinary(), "serve", "--listen=127.0.0.1:0",
                        "--http_listen=127.0.0.1:0"});
  ASSERT_TRUE(
      Eventually([&] { return absl::StrContains(server.err(), "listening"); }));
  const std::string address = LoggedValue(server.err(), "grpc");
  // Bash opens each, and closes them all as it ends.
  const ProcessResult leak =
      RunProcess({"/bin/bash", "-c",
                  R"(for i in {1..200}; do exec {fd}<>"/dev/tcp/${0/://}"; done
          head -c1 <&$fd | wc -c; curl -s "$1/healthz")",
                  address, LoggedValue(server.err(), "http")});
  EXPECT_EQ(leak.out, "0\nSERVING\n") << leak.err;
  EXPECT_TRUE(
      Eventually([&] { return RawChannel(address).Health() == "SERVING"; }));
}

TEST(ClumsyClientsTest, AnOldConnectionIsReplacedAndItsStreamGoesOn) {
  const ServerProcess server({"--max_connection_age_seconds=1"});
  const RawChannel channel(server.address());
  const v1::EvaluateMatrixRequest request = EveryModelRequest(16);
  RawCall stream(channel, kMatrixPath, request.SerializeAsString());
  v1::EvaluateMatrixResponse first;
  ASSERT_TRUE(stream.Read(&first));

  // By the third connection, the stream's has long been told to go.
  EXPECT_TRUE(Eventually([&] {
    EXPECT_TRUE(
        RawCall(channel, kEvaluatePath, OneCellRequest().SerializeAsString())
            .Finish()
            .ok());
    std::set<std::string> peers;
    for (const absl::string_view line : absl::StrSplit(server.err(), '\n')) {
      if (absl::StrContains(line, R"("code")"))
        peers.insert(LoggedValue(std::string(line), "peer"));
    }
    return peers.size() >= 3;
  }));
  EXPECT_FALSE(absl::StrContains(server.err(), "EvaluateMatrix"));
  MatrixAnswer answer;
  answer.Add(first);
  EXPECT_TRUE(answer.AddRest(stream).ok());
  EXPECT_TRUE(SameAnswer(answer, EngineAnswer(BuiltInEngine(), request)));
}

}  // namespace
}  // namespace fitmatrix
