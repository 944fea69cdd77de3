// Starting, reloading and stopping the real binary.

#include <csignal>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "server/grpc/grpc_client.h"
#include "tests/e2e/overlay.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/raw_call.h"
#include "tests/support/server_process.h"

namespace fitmatrix {
namespace {

using ::testing::HasSubstr;

void ExpectFailureToStart(std::vector<std::string> flags,
                          const std::string& message) {
  flags.insert(flags.begin(), {FitmatrixBinary(), "serve"});
  const ProcessResult result = RunProcess(flags);
  EXPECT_THAT(result.exit_code,
              ::testing::AllOf(::testing::Gt(0), ::testing::Lt(127)));
  EXPECT_THAT(result.err, HasSubstr(message));
}

TEST(StartTest, ATakenPortIsNotShared) {
  const ServerProcess first;
  ExpectFailureToStart({"--listen=" + first.address()},
                       first.address() + ": Address already in use");
  ExpectFailureToStart(
      {"--listen=127.0.0.1:0", "--http_listen=" + first.address()},
      "--http_listen");
  EXPECT_EQ(RawChannel(first.address()).Health(), "SERVING");
}

TEST(StartTest, ABadFlagIsNamed) {
  ExpectFailureToStart({"--listen=50051"}, "--listen must be HOST:PORT");
  for (const std::string flag :
       {"--max_open_streams=0", "--max_message_bytes=9999999999",
        "--threads=-1", "--drain_seconds=-1", "--sweep_niceness=20",
        "--tls_cert=only.pem", "--tls_client_ca=only.pem"}) {
    ExpectFailureToStart({"--listen=127.0.0.1:0", flag},
                         flag.substr(0, flag.find('=')));
  }
}

TEST(StartTest, ABadOverlayIsNamed) {
  const PriceOverlay overlay(1000);
  overlay.Write("format_version: 1\nnonsense: 1\n");
  ExpectFailureToStart({"--listen=127.0.0.1:0", overlay.flag()},
                       "prices.textproto: line 2");
}

// See server/grpc/heartbeat.h. This watches the threads, as timing calls would
// fail on a busy machine.
TEST(StartTest, AnIdleServerKeepsACallbackThreadAwake) {
  const ServerProcess server;
  for (int sample = 0; sample < 75; ++sample) {
    int thread_count = 0;
    int asleep_count = 0;
    for (const auto& thread : std::filesystem::directory_iterator(
             absl::StrCat("/proc/", server.pid(), "/task"))) {
      if (FileContents(thread.path() / "comm") != "nexting_thread\n") continue;
      ++thread_count;
      if (absl::StrContains(FileContents(thread.path() / "wchan"),
                            "nanosleep")) {
        ++asleep_count;
      }
    }
    if (thread_count == 0) GTEST_SKIP() << "this gRPC has no such threads";
    ASSERT_LT(asleep_count, thread_count);
    absl::SleepFor(absl::Milliseconds(20));
  }
}

TEST(ReloadTest, OpenStreamsKeepTheirCatalogAndABadFileChangesNothing) {
  const PriceOverlay overlay(1000);
  ServerProcess server({overlay.flag()});
  const auto client = Unwrap(GrpcClient::Create({.server = server.address()}));
  const auto served_price = [&] {
    return Unwrap(client->GetHardware(ParseText<v1::GetHardwareRequest>(
                      "name: 'rtx-4090-24gb'")))
        .hardware()
        .price_usd();
  };
  EXPECT_EQ(served_price(), 1000);
  v1::EvaluateMatrixRequest request = EveryModelRequest(16);
  const MatrixAnswer before = EngineAnswer(*overlay.LoadEngine(), request);
  const RawChannel channel(server.address());
  RawCall open(channel, kMatrixPath, request.SerializeAsString());
  v1::EvaluateMatrixResponse first;
  ASSERT_TRUE(open.Read(&first));

  ASSERT_TRUE(overlay.Publish(2000, server));
  EXPECT_EQ(served_price(), 2000);
  MatrixAnswer answer;
  answer.Add(first);
  EXPECT_TRUE(answer.AddRest(open).ok());
  EXPECT_TRUE(SameAnswer(answer, before));
  request.set_resume_token(first.resume_token());
  EXPECT_THAT(ClientAnswer(*client, request),
              FailsWith(absl::StatusCode::kInvalidArgument, "resume_token"));

  overlay.Write(
      "format_version: 1\nhardware { id: 'rtx-4090-24gb' prise_usd: 5 }\n");
  server.Signal(SIGHUP);
  ASSERT_TRUE(server.AwaitLog("reload_failed"));
  EXPECT_THAT(server.err(),
              ::testing::ContainsRegex("prices.textproto: line 2.*prise_usd"));
  EXPECT_EQ(served_price(), 2000);
}

TEST(StopTest, SigtermLetsAnOpenStreamFinish) {
  ServerProcess server({"--drain_seconds=600"});
  const RawChannel channel(server.address());
  const v1::EvaluateMatrixRequest request = EveryModelRequest(16);
  RawCall open(channel, kMatrixPath, request.SerializeAsString());
  v1::EvaluateMatrixResponse first;
  ASSERT_TRUE(open.Read(&first));

  server.Signal(SIGTERM);
  ASSERT_TRUE(server.AwaitLog("draining"));
  EXPECT_EQ(channel.Health(), "NOT_SERVING");
  EXPECT_EQ(channel.Health("fitmatrix.v1.FitService"), "NOT_SERVING");
  EXPECT_TRUE(
      RawCall(channel, kEvaluatePath, OneCellRequest().SerializeAsString())
          .Finish()
          .ok());
  EXPECT_THAT(
      RawCall(channel, kMatrixPath, request.SerializeAsString()).Finish(),
      FailsWith(absl::StatusCode::kUnavailable, "shutting down"));

  MatrixAnswer answer;
  answer.Add(first);
  EXPECT_TRUE(answer.AddRest(open).ok());
  EXPECT_TRUE(SameAnswer(answer, EngineAnswer(BuiltInEngine(), request)));
  EXPECT_EQ(server.AwaitExit(), 0) << server.err();
}

TEST(StopTest, SigtermDoesNotWaitForEverForAStalledStream) {
  ServerProcess server({"--drain_seconds=1"});
  const RawChannel channel(server.address());
  RawCall stalled(channel, kMatrixPath,
                  LongExportRequest().SerializeAsString());
  v1::EvaluateMatrixResponse first;
  ASSERT_TRUE(stalled.Read(&first));
  server.Signal(SIGTERM);
  EXPECT_EQ(server.AwaitExit(), 0) << server.err();
  EXPECT_FALSE(stalled.Finish().ok());
}

TEST(CallLogTest, EachCallIsOneLineWhateverItHolds) {
  ServerProcess server;
  const RawChannel channel(server.address());
  v1::EvaluateRequest forging = OneCellRequest();
  forging.set_model("x\"}\n{\"event\":\"call\",\"code\":\"OK\"}\n");
  const std::pair<std::string, std::string> calls[] = {
      {kEvaluatePath, forging.SerializeAsString()},
      {kEvaluatePath, "\x0a\x01\xff"},  // A model's name that is not UTF-8.
      {kMatrixPath, EveryModelRequest(1).SerializeAsString()}};
  for (const auto& [path, bytes] : calls) {
    RawCall(channel, path, bytes).Finish().IgnoreError();
  }
  ASSERT_TRUE(server.AwaitLog("EvaluateMatrix"));
  EXPECT_EQ(CountInLog(server, R"("event":"call")"), 3);
  EXPECT_EQ(CountInLog(server, R"("code":"OK")"), 1);
  const std::vector<std::string> lines =
      absl::StrSplit(server.err(), '\n', absl::SkipEmpty());
  EXPECT_THAT(lines,
              ::testing::Each(::testing::MatchesRegex(R"(\{"time":.*\})")));
}

}  // namespace
}  // namespace fitmatrix
