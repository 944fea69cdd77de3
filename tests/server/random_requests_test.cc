// Valid requests with a few fields or bytes changed at random, sent over gRPC.
// Whatever arrives, the answer is sound, or an error that the caller can act
// on.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "tests/server/local_server.h"
#include "tests/support/answer_faults.h"
#include "tests/support/checked_calls.h"
#include "tests/support/matrix_answer.h"
#include "tests/support/request_mutator.h"
#include "tests/support/rounds.h"
#include "tests/support/sample_requests.h"

namespace fitmatrix {
namespace {

namespace pb = ::google::protobuf;

std::unique_ptr<pb::Message> NewMessage(const pb::Descriptor* type) {
  return std::unique_ptr<pb::Message>(
      pb::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

class RandomRequestsTest : public ::testing::Test {
 protected:
  static Limits QuickLimits() {
    Limits limits = {kQuickLimits};
    limits.max_ranked_rows = 200;
    return limits;
  }

  // Sends `count` variants of `sample`. Every fourth has damaged bytes too.
  void SendVariants(const pb::MethodDescriptor& method,
                    const pb::Message& sample, int count) {
    const auto request = NewMessage(method.input_type());
    const auto response = NewMessage(method.output_type());
    for (int i = 0; i < count; ++i) {
      request->CopyFrom(sample);
      mutator_.ChangeFields(request.get());
      std::string bytes = request->SerializeAsString();
      const bool is_damaged = i % 4 == 3;
      if (is_damaged) mutator_.ChangeBytes(&bytes);
      SCOPED_TRACE(absl::StrCat(method.name(), " ", i, ": ",
                                request->ShortDebugString().substr(0, 1000)));

      RawCall call(
          server_.raw,
          absl::StrCat("/", method.service()->full_name(), "/", method.name()),
          bytes);
      while (call.Read(response.get()))
        EXPECT_EQ(FaultInAnswer(*response, *request), "");
      const absl::Status status = call.Finish();
      ++codes_[status.code()];
      if (status.ok()) continue;
      // Bytes that do not parse have no field to blame, and a lookup only one.
      if (is_damaged || method.service()->name() == "CatalogService") {
        EXPECT_TRUE(absl::IsInvalidArgument(status) || absl::IsNotFound(status))
            << status;
        EXPECT_NE(status.message(), "");
        EXPECT_EQ(FaultInErrorText(status), "");
      } else {
        EXPECT_EQ(FaultInRefusal(status, *method.input_type()), "");
      }
    }
  }

  // `method` is FitService's.
  template <typename Request>
  void ExpectAnswersAndRefusals(const std::string& method,
                                const std::vector<Request>& samples,
                                int count) {
    const auto& service = *Request::descriptor()->file()->service(0);
    for (const Request& sample : samples)
      SendVariants(*service.FindMethodByName(method), sample, Rounds(count));
    const int64_t least = std::ssize(samples) * Rounds(count) / 8;
    EXPECT_GT(codes_[absl::StatusCode::kOk], least);
    EXPECT_GT(codes_[absl::StatusCode::kInvalidArgument], least);
  }

  const Catalog& catalog_ = BuiltInEngine().catalog();
  const LocalServer server_{QuickLimits()};
  RequestMutator mutator_{&catalog_.contents(), /*seed=*/1};
  std::map<absl::StatusCode, int> codes_;
};

TEST_F(RandomRequestsTest, Evaluate) {
  ExpectAnswersAndRefusals("Evaluate", SamplePairings(catalog_), 60);
}

TEST_F(RandomRequestsTest, EvaluateMatrix) {
  ExpectAnswersAndRefusals("EvaluateMatrix", SampleMatrices(), 60);
  EXPECT_EQ(MetricValue(*server_.service, "open_streams"), 0);
}

TEST_F(RandomRequestsTest, PlanServing) {
  ExpectAnswersAndRefusals("PlanServing", SamplePlans(), 60);
}

// A bad request fails alone, so only damaged bytes fail the call.
TEST_F(RandomRequestsTest, EvaluateBatch) {
  v1::EvaluateBatchRequest batch;
  for (const v1::EvaluateRequest& request : SamplePairings(catalog_))
    *batch.add_requests() = request;
  const auto& service = *v1::EvaluateRequest::descriptor()->file()->service(0);
  SendVariants(*service.FindMethodByName("EvaluateBatch"), batch, Rounds(60));
  EXPECT_GE(codes_[absl::StatusCode::kOk], Rounds(60) * 3 / 4);
  EXPECT_EQ(MetricValue(*server_.service, "open_streams"), 0);
}

TEST_F(RandomRequestsTest, CatalogService) {
  const auto& service =
      *v1::ListModelsRequest::descriptor()->file()->service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    const pb::MethodDescriptor& method = *service.method(i);
    SendVariants(method, *NewMessage(method.input_type()), Rounds(40));
  }
  EXPECT_GT(codes_[absl::StatusCode::kOk], 0);
  EXPECT_GT(codes_[absl::StatusCode::kInvalidArgument], 0);
  EXPECT_EQ(server_.raw.Health(), "SERVING");
}

}  // namespace
}  // namespace fitmatrix
