// The parts of a report that a caller chooses, and its explanation.

#include <string>

#include "absl/strings/str_cat.h"
#include "engine/estimate/figures.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/advice/reports.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kSlowSetup[] =
    "model: 'llama3.3:70b' hardware: 'rtx-3060-12gb' ";

TEST(SectionsTest, TheyDivideTheFullReport) {
  const v1::EvaluateResponse basic =
      ReportOn(absl::StrCat(kSlowSetup, "view: VIEW_BASIC"));
  v1::EvaluateResponse joined;
  for (int section = 1; section <= v1::Section_MAX; ++section) {
    v1::EvaluateResponse part =
        ReportOn(absl::StrCat(kSlowSetup, "sections: ", section));
    EXPECT_THAT(part.evaluation(), EqualsProto(basic.evaluation()));
    EXPECT_GT(part.ByteSizeLong(), basic.ByteSizeLong()) << section;
    if (section > 1) part.clear_evaluation();
    joined.MergeFrom(part);
  }
  EXPECT_THAT(joined, EqualsProto(ReportOn(kSlowSetup)));
}

TEST(SectionsTest, ABadChoiceNamesTheField) {
  for (const char* choice :
       {"sections: 0", "sections: 99", "sections: 1 view: VIEW_BASIC"}) {
    EXPECT_THAT(std::string(AdviceEngine()
                                .Evaluate(ParseText<v1::EvaluateRequest>(
                                    absl::StrCat(kSlowSetup, choice)))
                                .status()
                                .message()),
                HasSubstr("sections"));
  }
}

void ExpectExplained(v1::EvaluateRequest request, const std::string& manual) {
  request.set_view(v1::VIEW_BASIC);
  request.set_explain(true);
  const v1::EvaluateResponse report = Unwrap(AdviceEngine().Evaluate(request));
  const v1::Evaluation& cell = report.evaluation();
  ASSERT_EQ(report.has_explanation(), Runs(cell.fit()));
  if (!Runs(cell.fit())) return;
  const auto sum_ms = [&](const auto& terms) {
    double ms = 0;
    for (const v1::Explanation::Term& term : terms) {
      EXPECT_GT(term.ms(), 0);
      EXPECT_THAT(manual, HasSubstr("`" + term.code() + "`"));
      ms += term.ms();
    }
    return ms;
  };
  const v1::Explanation& explanation = report.explanation();
  EXPECT_NEAR(sum_ms(explanation.decode()) * DecodeOf(cell), 1000, 0.1);
  EXPECT_NEAR(sum_ms(explanation.prefill()) / cell.speed().ttft_ms(), 1, 1e-4);
  // Nothing is left over for one user, so the terms are the whole formula.
  if (cell.options().concurrency() == 1 && !cell.has_serving()) {
    EXPECT_THAT(CodesOf(explanation.decode()),
                ::testing::Not(Contains("other_requests")));
    EXPECT_THAT(CodesOf(explanation.prefill()),
                ::testing::Not(Contains("other_requests")));
  }
  double usability = 100;
  for (const v1::Finding& cut : explanation.usability())
    usability *= explanation.usability_factors().at(cut.code());
  EXPECT_NEAR(usability, cell.score_parts().usability(), 0.01);
}

TEST(ExplanationTest, ItsTermsGiveTheAnswer) {
  const std::string manual = FileContents(SourcePath("docs/report.md"));
  ForRandomReports(200, [&](const v1::EvaluateRequest& request, const auto&) {
    ExpectExplained(request, manual);
  });
  for (const char* options :
       {"traffic { requests_per_second: 2 }", "traffic {} concurrency: 32",
        "speculation { draft_model: 'llama3.2:1b' }"}) {
    ExpectExplained(
        ParseText<v1::EvaluateRequest>(absl::StrCat(
            "model: 'llama3.1:8b' hardware: 'h100-sxm-80gb' options {", options,
            "}")),
        manual);
  }
}

TEST(ExplanationTest, OffloadIsMostOfASlowToken) {
  const v1::Explanation explanation =
      ReportOn(absl::StrCat(kSlowSetup, "quant: 'Q4_K_M' explain: true"))
          .explanation();
  // About 34 GiB through 90 GB/s take over 400 ms, and 11 through 360 under 60.
  for (const v1::Explanation::Term& term : explanation.decode())
    EXPECT_TRUE(term.code() == "offload" ? term.ms() > 400 : term.ms() < 60)
        << term.code();
  EXPECT_THAT(CodesOf(explanation.usability()), ElementsAre("slow_decode"));
}

}  // namespace
}  // namespace fitmatrix
