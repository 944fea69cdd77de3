#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/fingerprint.h"
#include "catalog/base/status.h"
#include "engine/estimate/figures.h"
#include "tests/support/answer_faults.h"
#include "tests/support/checked_calls.h"
#include "tests/support/unpacked_columns.h"

namespace fitmatrix {
namespace {

struct WholeStream {
  // All the rows, with the last message's token and summary.
  v1::EvaluateMatrixResponse joined;
  UnpackedColumns columns;
};

absl::StatusOr<WholeStream> ReadStream(
    const Engine& engine, const v1::EvaluateMatrixRequest& request) {
  ASSIGN_OR_RETURN(const auto stream, engine.OpenMatrix(request, kQuickLimits));
  WholeStream whole;
  v1::EvaluateMatrixResponse message;
  while (!stream->done()) {
    const absl::Status status = stream->Next([] { return false; }, &message);
    if (!status.ok()) return absl::InternalError(status.ToString());
    whole.columns.Add(message);
    whole.joined.MergeFrom(message);
  }
  return whole;
}

bool PassesFilter(const v1::Evaluation& cell, const v1::Filter& filter) {
  const v1::Speed& speed = cell.speed();
  return (filter.worst_fit() == v1::FIT_UNSPECIFIED ||
          cell.fit() <= filter.worst_fit()) &&
         cell.score() >= filter.min_score() &&
         speed.decode_tokens_per_second() >=
             filter.min_decode_tokens_per_second() &&
         (filter.max_ttft_ms() == 0 ||
          (cell.has_speed() && speed.ttft_ms() <= filter.max_ttft_ms())) &&
         !(filter.exclude_too_slow() && cell.too_slow()) &&
         (!filter.published_only() || !Runs(cell.fit()) ||
          cell.published_file_known());
}

bool MayFollow(const v1::Evaluation& first, const v1::Evaluation& second,
               v1::RankBy rank_by) {
  if (rank_by == v1::RANK_BY_NONE || !Runs(second.fit())) return true;
  if (!Runs(first.fit())) return false;
  switch (rank_by) {
    case v1::RANK_BY_DECODE:
      return first.speed().decode_tokens_per_second() >=
             second.speed().decode_tokens_per_second();
    case v1::RANK_BY_TTFT:
      return first.speed().ttft_ms() <= second.speed().ttft_ms();
    case v1::RANK_BY_PRICE:
    case v1::RANK_BY_VALUE:
      return true;  // Their tiers are for the naive sweep to check.
    default:
      return first.score() >= second.score();
  }
}

std::string FaultInRows(const v1::EvaluateMatrixRequest& request,
                        const v1::EvaluateMatrixResponse& answer) {
  const auto& rows = answer.rows();
  if (rows.size() > request.limit() ||
      rows.size() != answer.summary().row_count()) {
    return "the rows are not as many as the limit and the summary say";
  }
  const bool ranks_by_mean = request.basket().combine() == v1::COMBINE_MEAN;
  for (int i = 0; i < rows.size(); ++i) {
    const v1::Evaluation& cell = rows[i].evaluation();
    if (rows[i].rank() != request.offset() + i + 1) return "a rank is wrong";
    if (!PassesFilter(cell, request.filter()))
      return "a row fails the filter: " + cell.ShortDebugString();
    if (i > 0 && !ranks_by_mean &&
        !MayFollow(rows[i - 1].evaluation(), cell, request.rank_by())) {
      return absl::StrCat("row ", i, " is out of order");
    }
  }
  return "";
}

// Requests for `cell`, one for each model and each machine that it may be of.
std::vector<v1::EvaluateRequest> PairingsFor(
    const v1::EvaluateMatrixRequest& request, const v1::Evaluation& cell) {
  // By its id, since a format in a name chooses a runtime only for Evaluate.
  std::vector<v1::EvaluateRequest> models(1);
  models.front().set_model(cell.model_id());
  for (const v1::Model& model : request.custom_models())
    *models.emplace_back().mutable_custom_model() = model;

  std::vector<v1::EvaluateRequest> pairings;
  for (v1::EvaluateRequest& one : models) {
    one.set_quant(cell.quant());
    one.set_workload(cell.workload());
    one.set_view(v1::VIEW_BASIC);
    *one.mutable_buyer() = request.buyer();
    *one.mutable_options() = request.options();
    if (!request.device_counts().empty())
      one.mutable_options()->set_device_count(cell.options().device_count());
    pairings.emplace_back(one).set_hardware(cell.hardware_id());
    for (const std::string& name : request.hardware())
      pairings.emplace_back(one).set_hardware(name);
    for (const v1::Hardware& device : request.custom_hardware())
      *pairings.emplace_back(one).mutable_custom_hardware() = device;
    for (const v1::Machine& machine : request.machines())
      *pairings.emplace_back(one).mutable_machine() = machine;
  }
  return pairings;
}

std::string FaultAgainstEvaluate(const Engine& engine,
                                 const v1::EvaluateMatrixRequest& request,
                                 const v1::Evaluation& cell) {
  // Evaluate refuses a count that contradicts the plan; an axis may hold one.
  if (!request.device_counts().empty() && request.options().has_parallel() &&
      !Runs(cell.fit()))
    return "";
  const uint64_t expected = Fingerprint(cell);
  for (const v1::EvaluateRequest& one : PairingsFor(request, cell)) {
    const absl::StatusOr<v1::EvaluateResponse> alone = engine.Evaluate(one);
    if (alone.ok() && Fingerprint(alone->evaluation()) == expected) return "";
  }
  return "a row is not Evaluate's: " + cell.ShortDebugString();
}

std::string FaultInColumns(const UnpackedColumns& columns,
                           const v1::EvaluateMatrixResponse& answer) {
  for (const auto& [path, values] : columns.values) {
    std::vector<std::string> expected;
    for (const v1::Row& row : answer.rows())
      expected.push_back(ValueAsText(row.evaluation(), path));
    if (values != expected) return "the rows differ from the column " + path;
  }
  return "";
}

// Reads the first half by a limit, and the second by an offset.
std::string FaultInPages(const Engine& engine,
                         v1::EvaluateMatrixRequest request,
                         const v1::EvaluateMatrixResponse& answer) {
  const int half = answer.rows_size() / 2;
  if (half == 0) return "";
  request.set_limit(half);
  int next = 0;
  for (const int64_t offset : {request.offset(), request.offset() + half}) {
    request.set_offset(offset);
    const absl::StatusOr<WholeStream> page = ReadStream(engine, request);
    if (!page.ok()) return page.status().ToString();
    for (const v1::Row& row : page->joined.rows()) {
      if (Fingerprint(row) != Fingerprint(answer.rows(next++)))
        return absl::StrCat("row ", next - 1, " differs in a page");
    }
  }
  return next == 2 * half ? "" : "a page lacks rows";
}

std::string FaultInResuming(const Engine& engine,
                            v1::EvaluateMatrixRequest request,
                            const v1::EvaluateMatrixResponse& answer) {
  request.set_resume_token(answer.resume_token());
  const absl::StatusOr<WholeStream> rest = ReadStream(engine, request);
  if (!rest.ok()) return rest.status().ToString();
  return rest->joined.rows().empty() && Fingerprint(rest->joined.summary()) ==
                                            Fingerprint(answer.summary())
             ? ""
             : "resuming at the end gives rows, or another summary";
}

}  // namespace

CheckedCall CheckCall(const Engine& engine, v1::EvaluateMatrixRequest request) {
  if (request.limit() == 0 || request.limit() > kMostCheckedRows)
    request.set_limit(kMostCheckedRows);
  absl::StatusOr<WholeStream> stream = ReadStream(engine, request);
  if (!stream.ok()) {
    return {.fault = FaultInRefusal(stream.status(),
                                    *v1::EvaluateMatrixRequest::descriptor()),
            .refused = true};
  }
  // Its rows continue a stream that is not at hand.
  if (!request.resume_token().empty())
    return {.fault = FaultInAnswer(stream->joined, request)};

  const UnpackedColumns columns = std::move(stream->columns);
  if (std::ssize(columns.values) != request.columns_size())
    return {.fault = "the columns are not those asked for"};
  if (!request.columns().empty()) {
    request.clear_columns();
    stream = ReadStream(engine, request);
    if (!stream.ok()) return {.fault = stream.status().ToString()};
  }
  const v1::EvaluateMatrixResponse& answer = stream->joined;
  std::string fault = FaultInAnswer(answer, request);
  if (fault.empty()) fault = FaultInRows(request, answer);
  if (fault.empty()) fault = FaultInColumns(columns, answer);
  if (fault.empty()) fault = FaultInPages(engine, request, answer);
  if (fault.empty()) fault = FaultInResuming(engine, request, answer);
  if (fault.empty() && !answer.rows().empty())
    fault = FaultAgainstEvaluate(engine, request, answer.rows(0).evaluation());
  return {.fault = fault,
          .runs = std::ranges::any_of(answer.rows(), [](const v1::Row& row) {
            return Runs(row.evaluation().fit());
          })};
}

}  // namespace fitmatrix
