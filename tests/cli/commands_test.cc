// The real binary, run as a user runs it.

#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "catalog/base/table.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/terminal/json.h"
#include "server/cli/terminal/output.h"
#include "tests/cli/command_line.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"
#include "tests/support/scratch_dir.h"
#include "tests/support/server_process.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr absl::string_view kTinyConfig = R"({
  "architectures": ["LlamaForCausalLM"], "model_type": "llama",
  "hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16,
  "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 32000,
  "max_position_embeddings": 32768, "tie_word_embeddings": true})";

TEST_F(CommandLineTest, TheManualsExamplesRun) {
  std::string pages;
  for (const char* page :
       {"command-line.md", "machines.md", "prices.md", "ranking.md",
        "serving.md", "speculation.md", "traffic.md"}) {
    pages += FileContents(absl::StrCat(FITMATRIX_MANUAL_DIR, page));
  }
  const std::vector<std::string> pieces = absl::StrSplit(pages, "```sh\n");
  ASSERT_GT(pieces.size(), 1);
  for (size_t i = 1; i < pieces.size(); ++i) {
    EXPECT_THAT(OutputOf(pieces[i].substr(0, pieces[i].find("```"))),
                AllOf(HasSubstr("tok/s"), Not(HasSubstr("No rows"))));
  }
}

TEST_F(CommandLineTest, TheReadmesExamplesRun) {
  int count = 0;
  const std::string readme = FileContents(FITMATRIX_MANUAL_DIR "../README.md");
  for (const absl::string_view line : absl::StrSplit(readme, '\n')) {
    if (!absl::StartsWith(line, "build/fitmatrix ")) continue;
    ++count;
    EXPECT_THAT(OutputOf(std::string(line.substr(line.find('/') + 1))),
                HasSubstr("tok/s"));
  }
  EXPECT_GT(count, 0);
}

TEST_F(CommandLineTest, TheHelpsExamplesRun) {
  dir_.Write("fleet.csv", "name,device\nDesk,RTX 4090\n");
  for (const std::string command : {"evaluate", "matrix", "list"}) {
    const std::vector<std::string> parts =
        absl::StrSplit(OutputOf("fitmatrix help " + command), "\nExamples\n");
    ASSERT_EQ(parts.size(), 2);
    EXPECT_THAT(OutputOf(parts[1]), HasSubstr("tok/s"));
  }
}

TEST_F(CommandLineTest, EveryFieldOfARequestHasAFlag) {
  const auto expect_flags = [&](const std::string& help,
                                const google::protobuf::Descriptor* message) {
    for (int i = 0; i < message->field_count(); ++i) {
      const google::protobuf::FieldDescriptor* field = message->field(i);
      if (field->message_type() != nullptr ||
          field->real_containing_oneof() != nullptr) {
        continue;  // Its own fields have flags, or it is an argument.
      }
      EXPECT_THAT(
          help, ::testing::ContainsRegex("\n  --" + field->name() + "[= \n]"));
    }
  };
  const std::string evaluate = OutputOf("fitmatrix evaluate --help");
  expect_flags(evaluate, v1::EvaluateRequest::descriptor());
  expect_flags(evaluate, v1::Options::descriptor());
  const std::string matrix = OutputOf("fitmatrix help matrix");
  expect_flags(matrix, v1::EvaluateMatrixRequest::descriptor());
  expect_flags(matrix, v1::Options::descriptor());
  expect_flags(matrix, v1::Filter::descriptor());
  expect_flags(matrix, v1::Buyer::descriptor());
}

TEST_F(CommandLineTest, BadInputIsNamedWithItsRemedy) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"evalute", "evaluate, matrix"},
      {"evaluate 8B", "HARDWARE is missing"},
      {"evaluate 8B RTX 4090", "in quotes"},
      {"evaluate 8B h200 --context-tokens=1", "try --context_tokens"},
      {"evaluate 8B h200 --quant", "--quant needs a value"},
      {"evaluate 8B h200 --quant --view=basic", "--quant needs a value"},
      {"evaluate --quant= 8B h200", "--quant= needs a value"},
      {"evaluate 8B h200 --mode=fast", "one of balanced, interactive"},
      {"evaluate 8B h200 --concurrency=many", "--concurrency: \"many\""},
      {"evaluate 8B 24GB@fast", "24GB@1008GB/s"},
      {"evaluate missing.gguf h200", "missing.gguf"},
      {"evaluate 8B 'RTX 4060 Ti'", "rtx-4060-ti-16gb"},
      {"matrix --models=,", "--models"},
      {"matrix --output=x.parquet", "clients/python"},
      {"matrix --output=x.XLSX --format=csv", "write .csv"},
      {"matrix --output=x.csv.zst", ".csv.gz"},
      {"matrix --output=x.tsv", "--format"},
      {"matrix --output=x.gz", "--format"},
      {"matrix --columns=ttft_ms --output=x.csv", "speed.ttft_ms"},
      {"matrix --columns=fit --format=table", "--format=csv"},
      {"matrix --basket=best", "worst, mean"},
      {"matrix --offset=-1", "offset"},
      {"batch", "FILE is missing"},
      {"batch missing.csv", "missing.csv"},
      {"matrix --tls", "need --server"},
      {"matrix --limit=-1 --output=never.csv", "limit"},
  };
  for (const auto& [arguments, remedy] : mistakes) {
    const ProcessResult result = Shell("fitmatrix " + arguments);
    EXPECT_EQ(result.exit_code, 2) << arguments;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(remedy));
  }
  EXPECT_TRUE(std::filesystem::is_empty(dir_.path()));
}

TEST_F(CommandLineTest, AGgufFileThatIsNotHereIsAName) {
  const ProcessResult named =
      Shell("fitmatrix evaluate Qwen3-14B-Q5_0.gguf h200 --view=basic");
  EXPECT_THAT(named.err, HasSubstr("there is no file"));
  EXPECT_THAT(named.out, AllOf(HasSubstr("qwen3-14b"), HasSubstr("Q5_0")));
  EXPECT_THAT(Shell("fitmatrix evaluate ./Qwen3-14B-Q8_0.gguf h200").err,
              HasSubstr("no such file"));
  EXPECT_THAT(
      Shell("fitmatrix matrix --models=qwen3:14b-q5_0 --hardware=h200").err,
      HasSubstr("q5_0, which is not a quant"));
}

TEST_F(CommandLineTest, AServerGivesTheSameOutput) {
  std::filesystem::create_directory(dir_.PathOf("overlay"));
  dir_.Write("overlay/lab.textproto", R"(format_version: 1
      hardware { id: "lab-card" name: "Lab Card" memory_gib: 40
                 bandwidth_gb_per_second: 800 })");
  dir_.Write("fleet.csv", "name,device,count\nA,Lab Card,1\nB,RTX 3090,2\n");
  const ServerProcess server({"--catalog=" + dir_.PathOf("overlay")});
  for (const std::string command : {
           "fitmatrix evaluate qwen3:32b lab-card",
           "fitmatrix matrix --models=qwen3:32b --limit=2100",
           "fitmatrix matrix --fleet=fleet.csv --models=8B --format=jsonl",
           "fitmatrix matrix --fleet=fleet.csv --columns=hardware_id,score",
           ("printf 'model,gpu\\n8B,lab-card\\nqwen3:8b,T4\\nqwen3:8b,4090' | "
            "fitmatrix batch - --batch_size=2"),
           "fitmatrix list",
       }) {
    const std::string local = OutputOf(command + " --catalog=overlay");
    EXPECT_THAT(local, ::testing::ContainsRegex("[Ll]ab.[Cc]ard"));
    EXPECT_TRUE(local == OutputOf(command + " --server=" + server.address()))
        << command;
  }
}

TEST_F(CommandLineTest, AModelsFileGivesTheSameAnswerAsItsImport) {
  std::filesystem::create_directory(dir_.PathOf("tiny"));
  dir_.Write("tiny/config.json", kTinyConfig);
  const std::string flags = " h200 --quant=Q8_0 --view=basic --format=json";
  v1::EvaluateResponse direct;
  ASSERT_EQ(FromJson(OutputOf("fitmatrix evaluate tiny" + flags), &direct),
            absl::OkStatus());
  // Keys and values: 16 layers x 8 heads x 64 wide x 2 bytes each.
  EXPECT_DOUBLE_EQ(direct.evaluation().memory().kv_cache_gib(),
                   2.0 * 16 * 8 * 64 * 2 *
                       direct.evaluation().options().context_tokens() /
                       (1 << 30));
  for (const std::string ending : {"textproto", "json"}) {
    EXPECT_THAT(
        OutputOf(absl::StrCat("mkdir ", ending,
                              "; fitmatrix import tiny --output=", ending,
                              "/a.", ending, "; fitmatrix validate ", ending)),
        ::testing::ContainsRegex("added +tiny"));
  }
  v1::EvaluateResponse imported;
  ASSERT_EQ(
      FromJson(
          OutputOf("rm -r tiny; fitmatrix evaluate tiny --catalog=textproto" +
                   flags),
          &imported),
      absl::OkStatus());
  EXPECT_THAT(imported.evaluation(), EqualsProto(direct.evaluation()));
}

TEST_F(CommandLineTest, AnOutputOfADashIsStandardOutput) {
  dir_.Write("config.json", kTinyConfig);
  EXPECT_THAT(OutputOf("fitmatrix import config.json --output=-"),
              HasSubstr("format_version: 1"));
  EXPECT_FALSE(std::filesystem::exists(dir_.PathOf("-")));
}

TEST_F(CommandLineTest, ValidateNamesEverySectionThatChanges) {
  dir_.Write("a.textproto",
             "format_version: 1 node_rules { id: 'lab' } "
             "market { usd_per_kwh: 0.3 }");
  EXPECT_THAT(OutputOf("fitmatrix validate a.textproto"),
              AllOf(::testing::ContainsRegex("added +lab"),
                    HasSubstr("node_rules, market\n")));
}

TEST_F(CommandLineTest, ATableIsShortAndAnExportWhole) {
  const std::string grid =
      "fitmatrix matrix --models=8B,14B,32B --hardware=h200,24GB@900GB/s "
      "--quants=Q4_K_M,Q8_0 --workloads=chat,rag";
  EXPECT_THAT(OutputOf(grid), HasSubstr("The first 20 rows from 24 cells"));
  const Table table =
      Unwrap(Table::Parse(OutputOf(grid + " --output=a.csv; cat a.csv"),
                          {{{"rank"}}, {{"required_gib"}}}));
  const std::vector<std::string> lines = absl::StrSplit(
      OutputOf(grid + " --format=jsonl"), '\n', absl::SkipEmpty());
  ASSERT_EQ(table.rows().size(), 3 * 2 * 2 * 2);
  ASSERT_EQ(lines.size(), table.rows().size());
  for (size_t i = 0; i < lines.size(); ++i) {
    v1::Row row;
    ASSERT_EQ(FromJson(lines[i], &row), absl::OkStatus());
    const std::vector<std::string>& cells = table.rows()[i].cells;
    EXPECT_EQ(cells[0], absl::StrCat(i + 1));
    EXPECT_FLOAT_EQ(
        std::stof(cells[1]),
        static_cast<float>(row.evaluation().memory().required_gib()));
  }
}

TEST_F(CommandLineTest, AClosedPipeEndsQuietlyAndAFullDiskDoesNot) {
  const ProcessResult piped =
      Shell("fitmatrix matrix --rank_by=none --format=csv | head -n 2");
  EXPECT_EQ(piped.exit_code, 0);
  EXPECT_EQ(piped.err, "");
  EXPECT_EQ(std::count(piped.out.begin(), piped.out.end(), '\n'), 2);

  const ProcessResult full =
      Shell("ulimit -f 64; fitmatrix matrix --rank_by=none --output=all.csv");
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write all.csv"));
  EXPECT_TRUE(std::filesystem::is_empty(dir_.path()));
}

TEST_F(CommandLineTest, AnIgnoredColumnIsNamedOnStandardError) {
  dir_.Write("devices.csv", "device,price,widgets\nh200,9000,3\n");
  dir_.Write(
      "runs.csv",
      "model,hardware,quant,metric,output_tokens,tokens_per_second,widgets\n"
      "qwen3-8b,4090,Q4_K_M,decode,128,120,3\n");
  for (const char* command :
       {"fitmatrix matrix --fleet=devices.csv --models=8B --limit=1",
        "fitmatrix validate devices.csv",
        "fitmatrix calibrate runs.csv --no_public"}) {
    const ProcessResult result = Shell(command);
    EXPECT_THAT(result.err,
                HasSubstr(".csv: ignored the unknown column \"widgets\"\n"))
        << command;
    EXPECT_THAT(result.out, Not(HasSubstr("widgets"))) << command;
  }
}

TEST_F(CommandLineTest, AnotherCurrencySaysWhyTheCatalogHasNoPrices) {
  const std::string matrix =
      "fitmatrix matrix --models=8B --quants=Q4_K_M --currency=EUR "
      "--pareto_only";
  const ProcessResult result = Shell(matrix);
  EXPECT_THAT(result.err, HasSubstr("has none in EUR"));
  EXPECT_THAT(result.out, Not(HasSubstr("looser filter")));
  dir_.Write("fleet.csv", "device,price\n4090,2500\n");
  EXPECT_EQ(Shell(matrix + " --fleet=fleet.csv").err, "");
}

TEST_F(CommandLineTest, ARankingByPriceSaysHowToRankRents) {
  const std::string matrix =
      "fitmatrix matrix --models=8B --hardware=g5.xlarge --rank_by=price";
  EXPECT_THAT(OutputOf(matrix), HasSubstr("--hourly"));
  EXPECT_THAT(OutputOf(matrix + " --hourly"), Not(HasSubstr("--hourly")));
}

TEST_F(CommandLineTest, AFleetShardsLikeAnyHardware) {
  dir_.Write("fleet.csv",
             "name,device,count\nA,4090,1\nB,3090,2\nC,3090 + T4,\n");
  const std::string command =
      "fitmatrix matrix --fleet=fleet.csv --models=qwen3:32b --format=csv";
  const std::string cells = " | grep -v ^rank | cut -d, -f2-12";
  EXPECT_EQ(
      OutputOf("for i in 0 1; do " + command +
               " --shard_count=2 --shard_index=$i; done" + cells + " | sort"),
      OutputOf(command + cells + " | sort"));
}

TEST_F(CommandLineTest, ThisMachineIsWhatDetectPrints) {
  dir_.Write("nvidia-smi", "#!/bin/sh\necho 'NVIDIA L4, 23034, 4, 16'\n");
  const std::string start =
      "chmod +x nvidia-smi; PATH=$PWD:$PATH; fitmatrix evaluate qwen3:8b ";
  const std::string report = OutputOf(start + "--hardware=this");
  EXPECT_THAT(report, HasSubstr("Qwen3 8B on NVIDIA L4 24GB"));
  EXPECT_EQ(report, OutputOf(start + "\"$(fitmatrix detect --format=json)\""));
}

TEST_F(CommandLineTest, NamesStayText) {
  dir_.Write("fleet.csv", "name,device\n=1+1,h200\n");
  EXPECT_THAT(OutputOf("fitmatrix matrix --fleet=fleet.csv --models=8B "
                       "--limit=1 --format=csv"),
              HasSubstr("\n1,'=1+1,"));
  const ProcessResult result = Shell(R"(fitmatrix $'\e[2J')");
  EXPECT_THAT(result.err, AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

TEST(OutputTest, ColourIsOnlyForATerminalThatWantsIt) {
  int main_side = -1;
  int terminal = -1;
  const winsize size = {.ws_row = 24, .ws_col = 132};
  ASSERT_EQ(openpty(&main_side, &terminal, nullptr, nullptr, &size), 0);
  setenv("TERM", "xterm", /*replace=*/1);
  unsetenv("NO_COLOR");
  const Output output(terminal, "terminal");
  EXPECT_TRUE(output.look().colour);
  EXPECT_EQ(output.look().width, 132);
  setenv("NO_COLOR", "1", /*replace=*/1);
  EXPECT_FALSE(output.look().colour);
  unsetenv("NO_COLOR");
  close(terminal);
  close(main_side);

  const int file = open("/dev/null", O_WRONLY);
  EXPECT_FALSE(Output(file, "file").look().colour);
  close(file);
}

}  // namespace
}  // namespace fitmatrix
