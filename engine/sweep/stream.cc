#include "engine/sweep/stream.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "catalog/base/status.h"
#include "engine/answer/runtime_choice.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/query.h"
#include "engine/sweep/ranking.h"
#include "engine/sweep/resume_token.h"
#include "engine/sweep/row_advisor.h"

namespace fitmatrix {
namespace {

// Pages start small, so that a client which stops reading pins little memory,
// and grow, so that a deep one costs few sweeps. A key takes 16 bytes.
constexpr int64_t kFirstPageKeys = 1 << 14;
constexpr int64_t kPageGrowth = 8;
constexpr int64_t kMaxPageKeys = 1 << 19;

// Either comes to a few hundred kB.
constexpr int64_t kBatchRows = 500;
constexpr int64_t kRecommendedBatchRows = 50;
// Rows that list devices or labels can be 30 times as large, so they end a
// batch early.
constexpr size_t kMostBatchBytes = 1 << 20;

int64_t WeightedCellCount(const Grid& grid) {
  return grid.cell_count() *
         (NeedsScalarSolve(grid.prototype.options) ? kScalarCellWeight : 1);
}

class PagedStream final : public MatrixStream {
 public:
  PagedStream(Grid grid, Query query, const v1::EvaluateMatrixRequest& request,
              const ResumeTokens& tokens, const StreamPosition& start)
      : grid_(std::move(grid)),
        query_(std::move(query)),
        tokens_(tokens),
        limit_(request.limit() > 0 ? request.limit()
                                   : std::numeric_limits<int64_t>::max()),
        sharded_(request.shard_count() > 0),
        position_(start) {
    if (request.include_recommendations())
      advisor_.emplace(grid_.estimator.get(), grid_.prototype.buyer->terms);
  }

  int64_t cell_count() const override { return grid_.cell_count(); }
  int64_t weighted_cell_count() const override {
    return WeightedCellCount(grid_);
  }
  bool done() const override { return done_; }
  bool needs_sweep() const override {
    return unsent_count() == 0 && (!IsLastPage() || ranking_.awaits_counts());
  }

  absl::Status Next(absl::FunctionRef<bool()> cancelled,
                    v1::EvaluateMatrixResponse* message) override {
    if (needs_sweep()) RETURN_IF_ERROR(TurnPage(cancelled));
    const auto count = static_cast<int>(std::min(
        unsent_count(), advisor_ ? kRecommendedBatchRows : kBatchRows));
    auto& rows = *message->mutable_rows();
    int written = 0;
    for (size_t bytes = 0; written < count && bytes < kMostBatchBytes;
         ++written) {
      v1::Row& row = written < rows.size() ? rows[written] : *rows.Add();
      WriteRow(page_[sent_count_++], &row);
      if (advisor_ || query_.basket || !cell_.machine->is_bare() ||
          !row.evaluation().devices().empty()) {
        bytes += row.ByteSizeLong();
      }
    }
    while (rows.size() > written) rows.RemoveLast();
    message->set_resume_token(tokens_.Write(position_));

    done_ = unsent_count() == 0 && IsLastPage();
    message->clear_summary();
    if (done_) {
      v1::MatrixSummary& summary = *message->mutable_summary();
      summary.set_cell_count(grid_.cell_count());
      summary.set_row_count(position_.row_count);
      summary.set_catalog_version(
          grid_.estimator->catalog().source().version());
      ranking_.WriteSummary(&summary);
    }
    return absl::OkStatus();
  }

 private:
  int64_t unsent_count() const { return std::ssize(page_) - sent_count_; }
  bool IsLastPage() const {
    return exhausted_ || position_.row_count >= limit_;
  }

  absl::Status TurnPage(absl::FunctionRef<bool()> cancelled) {
    const int64_t wanted = std::min(page_keys_, limit_ - position_.row_count);
    page_keys_ = std::min(page_keys_ * kPageGrowth, kMaxPageKeys);
    page_ =
        std::vector<Key>();  // Frees the last page before the next is built.
    sent_count_ = 0;
    std::optional<Key> after;
    if (position_.row_count > 0) after = position_.last_key;
    ASSIGN_OR_RETURN(page_, ranking_.Page(after, wanted, cancelled));
    exhausted_ = std::ssize(page_) < wanted;
    return absl::OkStatus();
  }

  void WriteRow(const Key& key, v1::Row* row) {
    grid_.MoveTo(key.index, &cell_);
    position_.last_key = key;
    row->set_rank(++position_.row_count);
    grid_.estimator->Evaluate(cell_, row->mutable_evaluation());
    ranking_.WriteMembers(key, row);
    row->clear_sort_key();
    if (sharded_) row->set_sort_key(SortKeyOf(key));
    row->clear_more_models();
    row->clear_upgrades();
    if (advisor_) advisor_->Advise(cell_, row);
  }

  const Grid grid_;
  const Query query_;
  Ranking ranking_{grid_, query_};
  const ResumeTokens tokens_;
  const int64_t limit_;
  const bool sharded_;
  std::optional<RowAdvisor> advisor_;
  StreamPosition position_;
  Cell cell_ = grid_.prototype;  // Of the row being written.
  std::vector<Key> page_;
  int64_t sent_count_ = 0;  // Of page_.
  int64_t page_keys_ = kFirstPageKeys;
  bool exhausted_ = false;
  bool done_ = false;
};

absl::Status CheckMatrixLimit(absl::string_view what, int64_t count,
                              absl::string_view name, int64_t limit,
                              absl::string_view remedy) {
  if (count <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%d %s are past the limit %s of %d; %s", count, what,
                      name, limit, remedy));
}

absl::Status CheckMatrixLimits(const Grid& grid, const Query& query,
                               const v1::EvaluateMatrixRequest& request,
                               const MatrixLimits& limits) {
  RETURN_IF_ERROR(CheckMatrixLimit("cells", grid.cell_count(), "max_cells",
                                   limits.max_cells,
                                   "name fewer on some axis"));
  RETURN_IF_ERROR(CheckMatrixLimit(
      absl::StrCat("cells, counting each as ", kScalarCellWeight,
                   " for its traffic or memory_utilization,"),
      WeightedCellCount(grid), "max_cells", limits.max_cells,
      "name fewer on some axis"));
  int64_t rows = query.MaxRowCount(grid);
  if (request.limit() > 0) rows = std::min(rows, request.limit());
  if (query.rank_by != v1::RANK_BY_NONE) {
    RETURN_IF_ERROR(CheckMatrixLimit("ranked rows", rows, "max_ranked_rows",
                                     limits.max_ranked_rows,
                                     "set a limit, or use RANK_BY_NONE"));
  }
  return CheckMatrixLimit(
      "rows with recommendations", request.include_recommendations() ? rows : 0,
      "max_recommended_rows", limits.max_recommended_rows, "set a limit");
}

}  // namespace

absl::StatusOr<std::unique_ptr<MatrixStream>> MatrixStream::Open(
    std::shared_ptr<const Estimator> estimator,
    const v1::EvaluateMatrixRequest& request, const MatrixLimits& limits) {
  ASSIGN_OR_RETURN(Grid grid, Grid::Create(std::move(estimator), request,
                                           limits.max_axis_names));
  ASSIGN_OR_RETURN(Query query, Query::Create(grid, request));
  RETURN_IF_ERROR(CheckMatrixLimits(grid, query, request, limits));
  const ResumeTokens tokens(request,
                            grid.estimator->catalog().source().version());
  StreamPosition start;
  if (!request.resume_token().empty()) {
    ASSIGN_OR_RETURN(start, tokens.Read(request.resume_token()));
  }
  return std::make_unique<PagedStream>(std::move(grid), std::move(query),
                                       request, tokens, start);
}

}  // namespace fitmatrix
