// Batches, pages, columns and exports, from the real binary.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "catalog/base/table.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/terminal/json.h"
#include "tests/cli/command_line.h"
#include "tests/support/matchers.h"
#include "tests/support/server_process.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The cells of `csv` under `names`, by row.
std::vector<std::vector<std::string>> CellsOf(
    const std::string& csv, const std::vector<std::string>& names) {
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (const std::string& name : names)
    columns.push_back({.names = {name}, .required = true});
  const Table table = Unwrap(Table::Parse(csv, columns));
  std::vector<std::vector<std::string>> cells;
  for (const Table::Row& row : table.rows()) cells.push_back(row.cells);
  return cells;
}

constexpr char kSmallMatrix[] =
    "fitmatrix matrix --models=qwen3-8b,qwen3-32b --hardware=4090,T4 "
    "--quants=Q4_K_M --workloads=chat ";

TEST_F(CommandLineTest, TheBulkPagesExamplesRun) {
  const ServerProcess server({"--http_listen=127.0.0.1:0"});
  const std::vector<std::string> pieces = absl::StrSplit(
      FileContents(absl::StrCat(FITMATRIX_MANUAL_DIR, "bulk.md")), "```sh\n");
  ASSERT_GT(pieces.size(), 4);
  for (size_t i = 1; i < pieces.size(); ++i) {
    const std::string script = pieces[i].substr(0, pieces[i].find("```"));
    if (absl::StrContains(script, "curl ") && FindProgram("curl").empty())
      continue;
    EXPECT_NE(OutputOf("curl() { command curl --fail-with-body \"$@\"; }\n" +
                       absl::StrReplaceAll(script, {{"127.0.0.1:8080",
                                                     server.http_address()}})),
              "")
        << script;
  }
}

TEST_F(CommandLineTest, ColumnsHoldWhatTheWholeCsvHolds) {
  const std::string matrix = kSmallMatrix;
  const auto whole =
      CellsOf(OutputOf(matrix + "--format=csv"),
              {"model_id", "fit", "required_gib", "engine_version",
               "published_file_known", "safe_context_tokens"});
  const std::string names =
      "model_id,fit,memory.required_gib,engine_version,published_file_known,"
      "safe_context_tokens";
  const std::string csv = OutputOf(matrix + "--columns=" + names);
  EXPECT_TRUE(absl::StartsWith(csv, names + "\n"));
  EXPECT_EQ(CellsOf(csv, absl::StrSplit(names, ',')), whole);
  EXPECT_EQ(whole.size(), 4);
  EXPECT_EQ(
      OutputOf(matrix + "--columns=quant,fit,options.device_count "
                        "--limit=1 --format=jsonl"),
      R"({"quant":"Q4_K_M","fit":"FIT_RUNS_WELL","options.device_count":1})"
      "\n");
}

TEST_F(CommandLineTest, AGzipFileHoldsTheSameText) {
  for (const std::string format : {"csv", "jsonl"}) {
    // Enough to fill the compressor's buffer several times.
    const std::string matrix = "fitmatrix matrix --models=8B --limit=3000 ";
    EXPECT_TRUE(OutputOf(absl::StrCat(matrix, "--output=a.", format,
                                      ".GZ; gzip -dc a.", format, ".GZ")) ==
                OutputOf(absl::StrCat(matrix, "--format=", format)));
  }
}

TEST_F(CommandLineTest, EveryExportNamesItsVersions) {
  const std::string matrix = kSmallMatrix;
  v1::MatrixSummary summary;
  const std::string csv = OutputOf(matrix + "--format=csv --summary=s.json");
  ASSERT_EQ(FromJson(FileContents(dir_.PathOf("s.json")), &summary),
            absl::OkStatus());
  ASSERT_NE(summary.engine_version(), "");
  EXPECT_THAT(CellsOf(csv, {"catalog_version", "engine_version"}).at(3),
              ElementsAre(summary.catalog_version(), summary.engine_version()));
  EXPECT_THAT(csv, HasSubstr(",too_slow,verdict\n"));
  EXPECT_THAT(Shell(matrix + "--format=jsonl").err,
              AllOf(HasSubstr(summary.catalog_version()),
                    HasSubstr(summary.engine_version())));
}

TEST_F(CommandLineTest, ARotatedNameOrADashKeepsItsMeaning) {
  const std::string matrix = kSmallMatrix;
  const std::string csv = OutputOf(matrix + "--format=csv");
  EXPECT_EQ(
      OutputOf(matrix + "--output=a.csv.2026-12-31; cat a.csv.2026-12-31"),
      csv);
  EXPECT_EQ(OutputOf(matrix + "--output=a.csv.gz.1; gzip -dc <a.csv.gz.1"),
            csv);
  EXPECT_EQ(OutputOf(matrix + "--format=csv --output=-"), csv);
  EXPECT_THAT(Shell("fitmatrix batch a.csv.gz.1").err, HasSubstr("gzip -dc"));
}

TEST_F(CommandLineTest, ABadSummaryPathIsRefusedBeforeAnythingIsWritten) {
  for (const char* path :
       {"./a.json", "absent/s.json", "s.json.gz", "s.parquet", "-"}) {
    EXPECT_THAT(
        Shell(absl::StrCat(kSmallMatrix, "--output=a.json --summary=", path))
            .err,
        HasSubstr("--summary: "));
    EXPECT_EQ(OutputOf("test -e a.json || echo absent"), "absent\n") << path;
  }
}

TEST_F(CommandLineTest, OneErrorHasEveryBadName) {
  EXPECT_THAT(
      Shell(
          "fitmatrix matrix --models=qwen3-8x --hardware=4091 --runtime=olama "
          "--columns=scor,modl_id")
          .err,
      AllOf(HasSubstr("qwen3-8x"), HasSubstr("4091"), HasSubstr("olama"),
            HasSubstr("\"scor\""), HasSubstr("modl_id")));
}

TEST_F(CommandLineTest, AnExclusionWithAQuantSaysThatItTakesThemAll) {
  EXPECT_THAT(
      OutputOf(absl::StrCat(kSmallMatrix, "--exclude_models=qwen3:8b-q8_0")),
      HasSubstr("at every quant"));
}

TEST_F(CommandLineTest, ATableSaysWhichPageItIs) {
  const std::string matrix = kSmallMatrix;
  EXPECT_THAT(OutputOf(matrix + "--offset=1 --limit=2"),
              HasSubstr("Rows 2 to 3 from 4 cells."));
  EXPECT_THAT(OutputOf(matrix + "--offset=4"), HasSubstr("lower --offset"));
}

TEST_F(CommandLineTest, ABasketShowsEachModel) {
  const std::string matrix =
      std::string(kSmallMatrix) + "--basket=mean --limit=1 ";
  EXPECT_THAT(OutputOf(matrix), ContainsRegex("1 +qwen3-8b .*\n +qwen3-32b "));
  EXPECT_THAT(
      CellsOf(OutputOf(matrix + "--format=csv"), {"members"}),
      ElementsAre(ElementsAre(ContainsRegex("^qwen3-8b .*; qwen3-32b "))));
  const auto scores =
      CellsOf(OutputOf(absl::StrCat(kSmallMatrix,
                                    "--exclude_hardware=T4 --format=csv")),
              {"score"});
  EXPECT_NEAR(std::stod(CellsOf(OutputOf(matrix + "--format=csv"),
                                {"mean_score"})[0][0]),
              (std::stod(scores[0][0]) + std::stod(scores[1][0])) / 2, 1e-3);
}

TEST_F(CommandLineTest, CountsAndNotesGoUnderATableOrBesideAnExport) {
  const std::string matrix =
      std::string(kSmallMatrix) +
      "--explain --exclude_hardware=T4 --exclude_vendors=nvida --limit=1 ";
  const auto has_notes = AllOf(HasSubstr("2 rows matched"),
                               HasSubstr("--exclude_hardware drops 2 cells"),
                               HasSubstr("\"nvida\""));
  EXPECT_THAT(OutputOf(matrix), has_notes);
  EXPECT_THAT(Shell(matrix + "--format=csv").err, has_notes);
}

TEST_F(CommandLineTest, ABatchFileGivesTheSameHoweverItIsSaved) {
  dir_.Write("clean.csv",
             "model,hardware,quant,context_tokens,reserved_memory_gib\n"
             "qwen3-8b,RTX 4090,Q8_0,8192,1.5\n"
             "70B,48GB@960GB/s,,32768,\n");
  dir_.Write("saved.csv",
             "\xef\xbb\xbfOur shortlist\r\n\r\n"
             "GPU;Model;Notes;Context;Quant;Reserved memory (GiB)\r\n"
             "RTX 4090; qwen3-8b ;x;8.192;Q8_0;1,5\r\n;;;;;\r\n"
             "48GB@960GB/s;70B;;32k;n/a;\r\n");
  dir_.Write(
      "lines.jsonl",
      R"({"model": "qwen3-8b", "hardware": "RTX 4090", "quant": "Q8_0", )"
      R"("options": {"context_tokens": 8192, "reservedMemoryGib": 1.5}})"
      "\n\n# By its size.\n"
      R"({"model": "70B", "hardware": "48GB@960GB/s"})");
  const std::string batch =
      "fitmatrix batch --workload=rag --context_tokens=32k ";
  const std::string clean = OutputOf(batch + "clean.csv");
  EXPECT_THAT(CellsOf(clean, {"index", "workload", "context_tokens"}),
              ElementsAre(ElementsAre("0", "rag", "8192"),
                          ElementsAre("1", "rag", "32768")));
  EXPECT_EQ(OutputOf(batch + "saved.csv"), clean);
  EXPECT_EQ(OutputOf(batch + "- < lines.jsonl"), clean);
}

TEST_F(CommandLineTest, APairingCanTurnOffWhatAFlagTurnsOn) {
  dir_.Write("a.csv", "model,hardware,traffic\n8B,h200,\n8B,h200,off\n");
  EXPECT_THAT(CellsOf(OutputOf("fitmatrix batch a.csv --traffic"),
                      {"index", "saturated"}),
              ElementsAre(ElementsAre("0", "false"), ElementsAre("1", "")));
}

TEST_F(CommandLineTest, ABadPairingFailsAloneAndIsNamed) {
  dir_.Write("a.csv",
             "model,hardware\nqwen3-8b,T4\n=1+1,T4\n8B,24GB@fast\n8B,T4\n");
  const ProcessResult result = Shell("fitmatrix batch a.csv --output=b.csv");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(
      result.err,
      HasSubstr("2 of 4 pairings failed; the first is on line 3: model"));
  EXPECT_THAT(CellsOf(FileContents(dir_.PathOf("b.csv")),
                      {"model", "error_code", "hardware_id"}),
              ElementsAre(ElementsAre("qwen3-8b", "", "t4-16gb"),
                          ElementsAre("'=1+1", "NOT_FOUND", ""),
                          ElementsAre("8B", "INVALID_ARGUMENT", ""),
                          ElementsAre("8B", "", "t4-16gb")));
}

TEST_F(CommandLineTest, ABatchFileThatCannotBeReadIsRefusedByLine) {
  std::string many;
  for (size_t i = 0; i <= kMaxTableRows; ++i) many += "{}\n";
  const std::pair<std::string, const char*> cases[] = {
      {"model,quant\n8B,Q8_0\n", "line 1: .*no column hardware"},
      {"model,hardware,concurrency\n8B,T4,many\n", "line 2: concurrency"},
      {"{}\n{\"modle\": \"8B\"}\n", "line 2: .*modle"},
      {"[\n{}\n]\n", "line 1: .*jq"},
      {many, "line 100001: .*split the file"}};
  for (const auto& [text, error] : cases) {
    dir_.Write("a", text);
    const ProcessResult result = Shell("fitmatrix batch a");
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, ContainsRegex(error));
  }
}

}  // namespace

}  // namespace fitmatrix
