#include "server/cli/export/matrix_export.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "engine/sweep/columns/column_values.h"
#include "server/cli/terminal/progress.h"

namespace fitmatrix {
namespace {

// Returns the rows that `request` will give, or 0 if only a sweep can tell. The
// size of a grid is in its summary, which one unranked row is enough to reach.
absl::StatusOr<int64_t> ExpectedRowCount(
    const Client& client, const v1::EvaluateMatrixRequest& request) {
  v1::EvaluateMatrixRequest probe = request;
  if (probe.filter().ByteSizeLong() > 0 || !probe.best_per().empty() ||
      probe.has_basket() || probe.pareto_only() || probe.shard_count() > 0 ||
      probe.limit() < 0 || probe.offset() < 0 ||
      !probe.resume_token().empty()) {
    return 0;
  }
  probe.set_rank_by(v1::RANK_BY_NONE);
  probe.set_limit(1);
  probe.clear_offset();
  probe.clear_explain();
  int64_t count = 0;
  RETURN_IF_ERROR(client.EvaluateMatrix(probe, [&](const auto& message) {
    count = message.summary().cell_count() - request.offset();
    return absl::OkStatus();
  }));
  if (request.limit() > 0) count = std::min(count, request.limit());
  return std::max<int64_t>(count, 0);
}

}  // namespace

absl::StatusOr<v1::MatrixSummary> ExportMatrix(
    const Client& client, const v1::EvaluateMatrixRequest& request,
    RowWriter& writer, TextSink out, const ExportOptions& options) {
  std::optional<ProgressBar> bar;
  if (options.progress != nullptr) {
    ASSIGN_OR_RETURN(const int64_t total, ExpectedRowCount(client, request));
    bar.emplace(*options.progress, total);
  }
  v1::MatrixSummary summary;
  std::string text;
  std::string resume_token;  // After the last message that was written whole.
  int64_t row_count = 0;
  absl::Status status = client.EvaluateMatrix(
      request, [&](const v1::EvaluateMatrixResponse& message) {
        resume_token.clear();
        text.clear();
        RETURN_IF_ERROR(writer.Add(message, text));
        RETURN_IF_ERROR(out(text));
        resume_token = message.resume_token();
        summary = message.summary();
        row_count += RowCountOf(message);
        if (bar) bar->Update(row_count);
        return absl::OkStatus();
      });
  if (status.ok()) return summary;
  if (!options.offer_resume || resume_token.empty()) return status;
  return absl::Status(
      status.code(),
      absl::StrCat(
          status.message(),
          "; for the rest of the rows, add --resume_token=", resume_token));
}

}  // namespace fitmatrix
