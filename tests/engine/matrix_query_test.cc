// What a matrix says about names and filter values that it cannot use, and
// about baskets that have no meaning or no rows.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/engine/asking.h"

namespace fitmatrix {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

v1::EvaluateMatrixRequest MatrixOf(const std::string& text) {
  return ParseText<v1::EvaluateMatrixRequest>(text);
}

std::vector<std::string> NotesOn(const v1::EvaluateMatrixRequest& request) {
  const v1::MatrixSummary summary = Drain(request).back().summary();
  std::vector<std::string> notes;
  for (const v1::Finding& note : summary.notes())
    notes.push_back(note.message());
  return notes;
}

constexpr char kOneLine[] =
    "models: 'llama-3.1-8b-instruct' quants: 'Q4_K_M' workloads: 'chat' ";

TEST(MatrixNamesTest, AllTheBadOnesAreReportedOnce) {
  const absl::Status status =
      SharedEngine()
          .OpenMatrix(MatrixOf(
              "models: ['lama-9', 'qwen3-8b', 'lama-9'] hardware: 'rtx 4091' "
              "quants: 'Q4_K_X' workloads: 'chatt'"))
          .status();
  EXPECT_EQ(status.code(), absl::StatusCode::kNotFound);
  const std::string message(status.message());
  EXPECT_THAT(message, AllOf(HasSubstr("models: unknown model \"lama-9\""),
                             HasSubstr("rtx 4091"), HasSubstr(kRtx4090),
                             HasSubstr("Q4_K_X"), HasSubstr("chatt")));
  EXPECT_EQ(message.find("\"lama-9\""), message.rfind("\"lama-9\""));
}

TEST(MatrixNamesTest, ThousandsOfBadOnesMakeAShortError) {
  v1::EvaluateMatrixRequest request;
  for (int i = 0; i < 5000; ++i) request.add_models(absl::StrCat("nomodel", i));
  const absl::Status status = SharedEngine().OpenMatrix(request).status();
  EXPECT_THAT(std::string(status.message()),
              AllOf(HasSubstr("\"nomodel20\""), HasSubstr("and more")));
  EXPECT_LT(status.message().size(), 2000);
}

TEST(MatrixNotesTest, AValueThatMatchesNothingIsNotedWithTheNearest) {
  const std::pair<const char*, const char*> cases[] = {
      {"vendors: 'nvida'", "\"NVIDIA\""},
      {"exclude_vendors: 'aple'", "\"Apple\""},
      {"licenses: 'apache2.0'", "\"apache-2.0\""},
      {"exclude_families: 'qwenn-32b'", "\"qwen-32b\""},
      {"exclude_models: 'qwen3-8bb'", "\"qwen3-8b\""},
      {"exclude_hardware: 'rtx 4091'", "\"rtx-4090-24gb\""},
      {"exclude_quants: 'Q4_K_MM'", "\"Q4_K_M\""}};
  for (const auto& [filter, nearest] : cases) {
    EXPECT_THAT(
        NotesOn(
            MatrixOf(absl::StrCat(kOneLine, "limit: 1 filter {", filter, "}"))),
        ElementsAre(AllOf(HasSubstr("matches nothing"), HasSubstr(nearest))));
  }
}

TEST(MatrixNotesTest, AValueThatOnlyTheGridOrOnlyTheCatalogHasIsNot) {
  EXPECT_THAT(NotesOn(MatrixOf(absl::StrCat(kOneLine, R"pb(
                custom_hardware {
                  id: "mine"
                  vendor: "Acme"
                  memory_gib: 8
                  bandwidth_gb_per_second: 99
                }
                filter {
                  vendors: [ "acme", "amd" ]
                  exclude_hardware: "mine"
                }
              )pb"))),
              ElementsAre());
}

TEST(MatrixNotesTest, TooManyUnknownNamesAreRefused) {
  v1::EvaluateMatrixRequest request;
  for (int i = 0; i <= 100; ++i)
    request.mutable_filter()->add_exclude_quants(absl::StrCat("noquant", i));
  EXPECT_THAT(SharedEngine().OpenMatrix(request),
              FailsWith(absl::StatusCode::kInvalidArgument,
                        "filter.exclude_quants: more than 100"));
}

TEST(MatrixExclusionTest, HardwareIsNamedAsAnywhereElse) {
  const auto count = [](const std::string& name) {
    return RowsOf(
               MatrixOf(absl::StrCat(
                   kOneLine,
                   "hardware: ['RTX 3090', '2x RTX 3090', 'T4', "
                   "'RTX 3090 + RTX 3060 12GB'] filter { exclude_hardware: '",
                   name, "' }")))
        .size();
  };
  EXPECT_EQ(count("3090"), 1);
  EXPECT_EQ(count("dual 3090"), 3);
  EXPECT_EQ(count("RTX 3060"), 3);  // Of either size.
}

TEST(BasketTest, RefusesWhatHasNoMeaning) {
  const std::pair<const char*, const char*> cases[] = {
      {"basket {}", "past the limit of 32"},
      {"models: 'qwen3-8b' basket { combine: 7 }", "basket.combine"},
      {"models: 'qwen3-8b' basket {} best_per: AXIS_QUANT", "best_per"},
      {"models: 'qwen3-8b' basket {} best_per: AXIS_FAMILY", "best_per"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(SharedEngine().OpenMatrix(MatrixOf(text)),
                FailsWith(absl::StatusCode::kInvalidArgument, cause));
  }
}

TEST(BasketTest, NamesTheModelThatLeavesNoRows) {
  EXPECT_THAT(NotesOn(MatrixOf(absl::StrCat(
                  kOneLine,
                  "models: 'gpt-oss-120b' hardware: 'm4-10c-16gb' basket {}"))),
              ElementsAre(HasSubstr("gpt-oss-120b has no cell that runs")));
}

TEST(ExplainTest, AStreamThatIsResumedAtItsEndStillCounts) {
  v1::EvaluateMatrixRequest request = MatrixOf(absl::StrCat(
      kOneLine, "hardware: ['T4', '3090', '4090'] limit: 2 explain: true"));
  request.set_resume_token(Drain(request).back().resume_token());
  EXPECT_EQ(Drain(request).back().summary().matched_count(), 3);
}

}  // namespace
}  // namespace fitmatrix
