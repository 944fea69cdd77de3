// The engine's answers to valid requests with a few fields changed at random,
// against the same questions asked in other ways. tests/fuzz searches further.

#include <vector>

#include "tests/support/answer_faults.h"
#include "tests/support/checked_calls.h"
#include "tests/support/matchers.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/request_mutator.h"
#include "tests/support/rounds.h"
#include "tests/support/sample_requests.h"

namespace fitmatrix {
namespace {

template <typename Request>
CheckedCall ExpectSoundCall(const Request& request) {
  CheckedCall call = CheckCall(BuiltInEngine(), request);
  EXPECT_EQ(call.fault, "") << request.ShortDebugString();
  return call;
}

CheckedCall ExpectSoundCall(const v1::EvaluateRequest& request) {
  v1::EvaluateBatchRequest batch;
  *batch.add_requests() = request;
  return ExpectSoundCall(batch);
}

// Tries `count` variants of each sample. Changes that leave something running
// pile up for a while, so that features meet.
template <typename Request>
void ExpectSoundVariants(const std::vector<Request>& samples, int count) {
  constexpr int kMostPiledUp = 5;
  RequestMutator mutator(&BuiltInEngine().catalog().contents(), /*seed=*/2);
  int refused_count = 0;
  for (const Request& sample : samples) {
    SCOPED_TRACE(sample.ShortDebugString().substr(0, 200));
    ASSERT_TRUE(ExpectSoundCall(sample).runs);
    int running_count = 0;
    Request start;
    for (int i = 0; i < count; ++i) {
      if (i % kMostPiledUp == 0) start = sample;
      Request request = start;
      mutator.ChangeFields(&request);
      // As on the wire, where a map's repeated keys become one.
      ASSERT_TRUE(request.ParseFromString(request.SerializeAsString()));
      const CheckedCall call = ExpectSoundCall(request);
      if (call.runs) start = request;
      running_count += call.runs;
      refused_count += call.refused;
    }
    EXPECT_GE(running_count, count / 10);
  }
  EXPECT_GT(refused_count, std::ssize(samples) * count / 10);
}

TEST(RandomAnswersTest, Pairings) {
  ExpectSoundVariants(SamplePairings(BuiltInEngine().catalog()), Rounds(100));
}

TEST(RandomAnswersTest, Reports) {
  auto samples = SamplePairings(BuiltInEngine().catalog());
  for (v1::EvaluateRequest& sample : samples) sample.set_view(v1::VIEW_FULL);
  ExpectSoundVariants(samples, Rounds(8));
}

TEST(RandomAnswersTest, Matrices) {
  ExpectSoundVariants(SampleMatrices(), Rounds(80));
}

TEST(RandomAnswersTest, Plans) {
  ExpectSoundVariants(SamplePlans(), Rounds(100));
}

TEST(RandomAnswersTest, ABatchOfNames) {
  RequestMutator mutator(&BuiltInEngine().catalog().contents(), /*seed=*/3);
  v1::EvaluateBatchRequest batch;
  int known_count = 0;
  for (int i = 0; i < Rounds(300); ++i) {
    v1::EvaluateRequest& request = *batch.add_requests();
    request.set_model(mutator.AnyModelName());
    request.set_hardware(mutator.AnyHardwareName());
    request.add_sections(v1::SECTION_COMMANDS);
    known_count += BuiltInEngine().Evaluate(request).ok();
  }
  EXPECT_GT(known_count, Rounds(300) / 3);
  EXPECT_TRUE(ExpectSoundCall(batch).refused);
}

TEST(AnswerFaultsTest, FindsEachKindOfDamage) {
  const v1::EvaluateRequest request = OneCellRequest();
  const v1::EvaluateResponse sound = Unwrap(BuiltInEngine().Evaluate(request));
  ASSERT_EQ(FaultInAnswer(sound, request), "");
  for (const char* damage :
       {"evaluation { speed { ttft_ms: nan } }", "evaluation { score: 101 }",
        "evaluation { max_concurrency: -1 }", "evaluation { caveats: 999 }",
        "evaluation { memory { weights_gib: 1 } }", "quants {}",
        "evaluation { fit: FIT_TOO_LARGE }", "summary: 'It takes inf s.'"}) {
    v1::EvaluateResponse damaged = sound;
    damaged.MergeFrom(ParseText<v1::EvaluateResponse>(damage));
    EXPECT_NE(FaultInAnswer(damaged, request), "") << damage;
  }
  const auto& type = *v1::EvaluateRequest::descriptor();
  for (const absl::Status& status :
       {absl::InternalError("model: oops"), absl::NotFoundError("modl: no"),
        absl::InvalidArgumentError("model: two\nlines")}) {
    EXPECT_NE(FaultInRefusal(status, type), "") << status;
  }
}

}  // namespace
}  // namespace fitmatrix
