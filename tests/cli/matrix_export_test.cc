#include "server/cli/export/matrix_export.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "catalog/base/status.h"
#include "catalog/load.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

// A server that is lost after its first message.
class BreakingClient : public Client {
 public:
  explicit BreakingClient(const Client& real) : real_(real) {}

  absl::Status EvaluateMatrix(const v1::EvaluateMatrixRequest& request,
                              MessageSink sink) const override {
    return real_.EvaluateMatrix(request, [&](const auto& message) {
      RETURN_IF_ERROR(sink(message));
      return absl::UnavailableError("lost");
    });
  }
  absl::Status EvaluateBatch(v1::EvaluateBatchRequest request,
                             ResultSink sink) const override {
    return real_.EvaluateBatch(std::move(request), sink);
  }
  absl::StatusOr<v1::EvaluateResponse> Evaluate(
      const v1::EvaluateRequest& request) const override {
    return real_.Evaluate(request);
  }
  absl::StatusOr<v1::PlanServingResponse> Plan(
      const v1::PlanServingRequest& request) const override {
    return real_.Plan(request);
  }
  absl::Status List(EntryKind kind, const std::string& query,
                    v1::CatalogFile* found) const override {
    return real_.List(kind, query, found);
  }
  absl::StatusOr<std::shared_ptr<const Catalog>> DeviceCatalog()
      const override {
    return real_.DeviceCatalog();
  }

 private:
  const Client& real_;
};

// Returns the CSV that was written, whether or not `status` is OK.
std::string ExportCsv(const Client& client,
                      const v1::EvaluateMatrixRequest& request,
                      absl::Status& status) {
  std::string csv;
  const auto append = [&](absl::string_view text) {
    absl::StrAppend(&csv, text);
    return absl::OkStatus();
  };
  status = ExportMatrix(client, request, *NewCsvWriter({.request = request}),
                        append, {.offer_resume = true})
               .status();
  return csv;
}

TEST(MatrixExportTest, TheTokenInAnErrorGivesExactlyTheRest) {
  const auto client = NewLocalClient(Unwrap(LoadCatalog()));
  auto request = ParseText<v1::EvaluateMatrixRequest>(
      R"(models: "llama3.1:8b" workloads: "chat" limit: 2500)");
  absl::Status status;
  const std::string whole = ExportCsv(*client, request, status);
  ASSERT_EQ(status, absl::OkStatus());

  const std::string start = ExportCsv(BreakingClient(*client), request, status);
  const std::vector<std::string> parts =
      absl::StrSplit(status.message(), "--resume_token=");
  ASSERT_EQ(parts.size(), 2) << status;
  request.set_resume_token(parts[1]);
  const std::string rest = ExportCsv(*client, request, status);
  EXPECT_NE(rest, "");
  EXPECT_TRUE(start + rest == whole);
}

}  // namespace
}  // namespace fitmatrix
