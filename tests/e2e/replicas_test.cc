// Two replicas behind nginx, configured by deploy/nginx.conf.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/grpc/grpc_client.h"
#include "tests/e2e/overlay.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/scratch_dir.h"
#include "tests/support/server_process.h"

namespace fitmatrix {
namespace {

// nginx cannot pick a port of its own.
std::string FreeLoopbackAddress() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {.sin_family = AF_INET,
                         .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
  close(probe);
  return absl::StrCat("127.0.0.1:", ntohs(address.sin_port));
}

// One process, which keeps every file in its prefix.
constexpr char kNginxMainConfig[] = R"(
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path temp;
  fastcgi_temp_path temp;
  proxy_temp_path temp;
  scgi_temp_path temp;
  uwsgi_temp_path temp;
  include fitmatrix.conf;
}
)";

TEST(ReplicasTest, AStreamSurvivesTheDeathOfItsReplica) {
  const std::string program = FindProgram("nginx");
  if (program.empty()) GTEST_SKIP() << "nginx is not installed";
  ServerProcess doomed({"--threads=1"});
  ServerProcess survivor({"--threads=2"});
  const std::string front = FreeLoopbackAddress();
  const ScratchDir prefix;
  prefix.Write("fitmatrix.conf",
               absl::StrReplaceAll(
                   FileContents(FITMATRIX_SOURCE_DIR "/deploy/nginx.conf"),
                   {{"127.0.0.1:50050", front},
                    {"127.0.0.1:50061", doomed.address()},
                    {"127.0.0.1:50062", survivor.address()}}));
  Process nginx({program, "-p", prefix.path(), "-e", "stderr", "-c",
                 prefix.Write("nginx.conf", kNginxMainConfig)});
  // It writes this file once it listens.
  Eventually([&] {
    return std::filesystem::exists(prefix.PathOf("nginx.pid")) ||
           nginx.HasExited();
  });
  ASSERT_FALSE(nginx.HasExited()) << nginx.err();

  // More rows than the sockets between the replica and the client can hold.
  v1::EvaluateMatrixRequest request = LongExportRequest();
  request.set_rank_by(v1::RANK_BY_VALUE);
  request.set_limit(60'000);
  const auto client = Unwrap(GrpcClient::Create({.server = front}));
  MatrixAnswer resumed;
  const absl::Status status = client->EvaluateMatrix(
      request, [&](const v1::EvaluateMatrixResponse& message) {
        // The first call goes to the first replica listed.
        if (resumed.rows.empty()) doomed.Signal(SIGKILL);
        resumed.Add(message);
        return absl::OkStatus();
      });
  EXPECT_TRUE(status.ok()) << status << nginx.err();
  EXPECT_EQ(doomed.AwaitExit(), 128 + SIGKILL);
  EXPECT_TRUE(SameAnswer(resumed, EngineAnswer(BuiltInEngine(), request)));
  // The survivor sent the end of the stream, and not all of it.
  EXPECT_TRUE(survivor.AwaitLog(R"("code":"OK")"));
  EXPECT_EQ(CountInLog(survivor, R"("code":"OK")"), 1) << survivor.err();
  EXPECT_EQ(CountInLog(survivor, R"("rows":60000)"), 0) << survivor.err();

  for (int i = 0; i < 4; ++i)
    EXPECT_TRUE(client->Evaluate(OneCellRequest()).ok());
}

}  // namespace
}  // namespace fitmatrix
