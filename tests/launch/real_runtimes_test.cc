// Runs the commands that `fitmatrix evaluate` prints for a model file, word for
// word, and checks what the runtimes then log against the estimate.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <ostream>
#include <regex>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "gmock/gmock.h"
#include "google/protobuf/util/json_util.h"
#include "tests/launch/tiny_gguf.h"
#include "tests/support/process.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

using ::testing::HasSubstr;

int FreeLoopbackPort() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  EXPECT_EQ(bind(listener, any, size), 0);
  EXPECT_EQ(getsockname(listener, any, &size), 0);
  close(listener);
  return ntohs(address.sin_port);
}

// The last number in `log` that `pattern` captures, or -1.
double LastLogged(const std::string& log, const std::string& pattern) {
  const std::regex expression(pattern);
  double number = -1;
  for (std::sregex_iterator match(log.begin(), log.end(), expression), end;
       match != end; ++match) {
    number = std::stod((*match)[1]);
  }
  return number;
}

struct LaunchCase {
  std::string name;
  std::string runtime;
  std::string program;
  int32_t context_tokens = 0;
  int32_t concurrency = 1;
  std::string cache_type = "f16";
  int32_t micro_batch_tokens = 0;
  bool flash_attention = true;
};

// It is part of the name that CTest shows.
void PrintTo(const LaunchCase& each, std::ostream* out) { *out << each.name; }

class RealRuntimeTest : public ::testing::TestWithParam<LaunchCase> {
 protected:
  void SetUp() override {
    if (FindProgram(GetParam().program).empty()) {
      GTEST_SKIP() << GetParam().program
                   << " is not on PATH; ./dev tools installs it";
    }
  }

  void TearDown() override {
    // The shell leads a process group, which holds all that it started.
    if (shell_.has_value()) kill(-shell_->pid(), SIGKILL);
  }

  v1::EvaluateResponse Report() {
    const LaunchCase& asked = GetParam();
    const std::string overlay =
        absl::StrCat("format_version: 1 runtimes { id: '", asked.runtime,
                     "' port: ", port_, " }");
    std::vector<std::string> argv = {
        FitmatrixBinary(),
        "evaluate",
        home_.Write("it's a $model.gguf", TinyGgufBytes()),
        "cpu-ryzen-9-9950x-ddr5-64gb",
        "--format=json",
        "--catalog=" + home_.Write("port.textproto", overlay),
        "--runtime=" + asked.runtime,
        "--kv_cache_type=" + asked.cache_type,
        absl::StrCat("--context_tokens=", asked.context_tokens),
        absl::StrCat("--concurrency=", asked.concurrency),
        absl::StrCat("--flash_attention=",
                     asked.flash_attention ? "on" : "off")};
    if (asked.micro_batch_tokens > 0) {
      argv.push_back(
          absl::StrCat("--micro_batch_tokens=", asked.micro_batch_tokens));
    }
    const ProcessResult result = RunProcess(argv);
    v1::EvaluateResponse report;
    EXPECT_TRUE(
        google::protobuf::util::JsonStringToMessage(result.out, &report).ok())
        << result.err;
    return report;
  }

  // Starts `script` with none of the user's settings or models. The variables
  // keep the runtimes off the network and make them log their caches.
  void Start(const std::string& script) {
    // It ends the shell's group if this test is itself killed.
    const std::string watchdog = "(sleep 300; kill -9 0) & ";
    shell_.emplace(std::vector<std::string>{
        FindProgram("setsid"), FindProgram("env"), "-i", "-C", home_.path(),
        absl::StrCat("PATH=", std::getenv("PATH")), "HOME=" + home_.path(),
        "OLLAMA_HOST=" + address_, "OLLAMA_NO_CLOUD=1", "LLAMA_OFFLINE=1",
        "LLAMA_LOG_VERBOSITY=4", "sh", "-c", watchdog + script});
  }

  // Returns the body of the answer, or "" if there was none.
  std::string Request(const std::string& path, const std::string& body = "") {
    std::vector<std::string> argv = {FindProgram("curl"), "-qsf", "--max-time",
                                     "100",
                                     absl::StrCat("http://", address_, path)};
    if (!body.empty()) argv.insert(argv.end(), {"--json", body});
    return RunProcess(argv).out;
  }

  std::string Log() const { return shell_->out() + shell_->err(); }

  // Both runtimes pass on llama.cpp's own log.
  void ExpectTheLogToMatch(const v1::Evaluation& estimate) const {
    const v1::Options& options = estimate.options();
    const std::string log = Log();
    SCOPED_TRACE(log);
    EXPECT_EQ(LastLogged(log, R"(n_seq_max += (\d+))"), options.concurrency());
    // A slot is rounded up to 256 tokens.
    EXPECT_EQ(LastLogged(log, R"(n_ctx_seq += (\d+))"),
              (options.context_tokens() + 255) / 256 * 256);
    EXPECT_EQ(LastLogged(log, R"(n_ubatch += (\d+))"),
              options.micro_batch_tokens());
    EXPECT_NEAR(LastLogged(log, R"(llama_kv_cache: size = +([\d.]+) MiB)"),
                1024 * estimate.memory().kv_cache_gib(), 0.006);
    EXPECT_THAT(log,
                HasSubstr(absl::StrCat("K (", options.kv_cache_type(), ")")));
  }

  const ScratchDir home_;
  const int port_ = FreeLoopbackPort();
  const std::string address_ = absl::StrCat("127.0.0.1:", port_);
  std::optional<Process> shell_;
};

using LlamaServerTest = RealRuntimeTest;
using OllamaTest = RealRuntimeTest;

TEST_P(LlamaServerTest, AnswersWithTheEstimatedCache) {
  const v1::EvaluateResponse report = Report();
  ASSERT_GT(report.commands_size(), 0);
  Start(report.commands(0).command());
  ASSERT_TRUE(Eventually(
      [&] { return shell_->HasExited() || !Request("/health").empty(); }));
  EXPECT_THAT(Request("/completion", R"({"prompt": "Hi", "n_predict": 3})"),
              HasSubstr(" ok ok ok"))
      << Log();
  ExpectTheLogToMatch(report.evaluation());
}

TEST_P(OllamaTest, AnswersWithTheEstimatedCache) {
  const v1::EvaluateResponse report = Report();
  ASSERT_GT(report.commands_size(), 0);
  const std::string& command = report.commands(0).command();
  // A command that starts no server is for the installed service.
  const std::string service =
      absl::StrContains(command, "ollama serve")
          ? ""
          : "ollama serve & until ollama ps; do sleep 0.1; done; ";
  // With no terminal, `ollama run` loads the model and returns.
  Start(absl::StrCat(service, command, "; echo \"status $?\"; wait"));
  ASSERT_TRUE(Eventually([&] {
    return shell_->HasExited() || absl::StrContains(shell_->out(), "status ");
  })) << Log();
  ASSERT_THAT(shell_->out(), HasSubstr("status 0")) << Log();
  EXPECT_THAT(
      Request("/api/generate",
              absl::StrCat(R"({"model": "tiny:f16-)", GetParam().context_tokens,
                           R"(", "prompt": "Hi", "stream": false,)",
                           R"( "options": {"num_predict": 3}})")),
      HasSubstr("ok ok ok"))
      << Log();
  ExpectTheLogToMatch(report.evaluation());
}

auto CasesFor(const std::string& runtime, const std::string& program) {
  return ::testing::Values(LaunchCase{"OneUser", runtime, program, 5000},
                           LaunchCase{"ThreeUsersAndAQuantizedCache", runtime,
                                      program, 2048, 3, "q8_0", 256},
                           LaunchCase{"NoFlashAttention", runtime, program,
                                      4096, 2, "f16", 4096, false});
}

std::string CaseName(const ::testing::TestParamInfo<LaunchCase>& info) {
  return info.param.name;
}

INSTANTIATE_TEST_SUITE_P(Real, LlamaServerTest,
                         CasesFor("llama.cpp", "llama-server"), CaseName);
INSTANTIATE_TEST_SUITE_P(Real, OllamaTest, CasesFor("ollama", "ollama"),
                         CaseName);

}  // namespace
}  // namespace fitmatrix
