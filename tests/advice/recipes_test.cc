// Runs the examples of docs/recipes.md against the real server.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"
#include "tests/support/scratch_dir.h"
#include "tests/support/server_process.h"

namespace fitmatrix {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;

// The page's shell examples, by the heading that they are under.
std::map<std::string, std::string> ReadRecipes() {
  std::map<std::string, std::string> recipes;
  std::string heading;
  bool in_example = false;
  const std::string page = FileContents(SourcePath("docs/recipes.md"));
  for (absl::string_view line : absl::StrSplit(page, '\n')) {
    if (absl::StartsWith(line, "```")) {
      in_example = line == "```sh";
    } else if (in_example) {
      absl::StrAppend(&recipes[heading], line, "\n");
    } else if (absl::ConsumePrefix(&line, "## ")) {
      heading = std::string(line);
    }
  }
  return recipes;
}

// Every value of `field` in grpcurl's output, which has one field a line.
std::vector<double> NumbersIn(const std::string& json,
                              const std::string& field) {
  std::vector<double> numbers;
  for (absl::string_view line : absl::StrSplit(json, '\n')) {
    line = absl::StripSuffix(absl::StripAsciiWhitespace(line), ",");
    double number = 0;
    if (absl::ConsumePrefix(&line, absl::StrCat("\"", field, "\": ")) &&
        absl::SimpleAtod(line, &number)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

ProcessResult RunRecipe(const ServerProcess& server,
                        const std::string& script) {
  return RunProcess({FindProgram("bash"), "-euc",
                     absl::StrCat("SERVER=", server.address(), "\n", script)});
}

TEST(RecipesTest, GrpcurlAnswersEachQuestion) {
  if (FindProgram("grpcurl").empty()) GTEST_SKIP() << "grpcurl is not on PATH";
  const ServerProcess server;
  std::map<std::string, std::string> answers;
  for (const auto& [heading, script] : ReadRecipes()) {
    if (!absl::StartsWith(script, "grpcurl ")) continue;
    const ProcessResult result = RunRecipe(server, script);
    EXPECT_EQ(result.exit_code, 0) << heading << ": " << result.err;
    EXPECT_THAT(result.out, HasSubstr("\"model_id\"")) << heading;
    answers[heading] = result.out;
  }
  const std::string& cheapest = answers["The cheapest hardware for a job"];
  EXPECT_THAT(NumbersIn(cheapest, "decode_tokens_per_second"),
              ElementsAre(Ge(30)));
  EXPECT_THAT(NumbersIn(cheapest, "concurrency"), Each(8));

  const std::string& ladder = answers["The price ladder for a model"];
  for (const char* field : {"total", "decode_tokens_per_second"}) {
    const std::vector<double> steps = NumbersIn(ladder, field);
    EXPECT_GE(steps.size(), 3);
    EXPECT_TRUE(std::is_sorted(steps.rbegin(), steps.rend())) << field;
  }
  EXPECT_THAT(answers["Rows with recommendations"], HasSubstr("\"upgrades\""));
  EXPECT_THAT(answers["Beside the rule of thumb"], HasSubstr("rule_of_thumb"));
}

}  // namespace
}  // namespace fitmatrix
