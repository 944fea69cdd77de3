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
#include "absl/types/span.h"
#include "catalog/base/status.h"
#include "engine/answer/runtime_choice.h"
#include "engine/sweep/bad_names.h"
#include "engine/sweep/columns/column_packer.h"
#include "engine/sweep/columns/column_path.h"
#include "engine/sweep/columns/column_values.h"
#include "engine/sweep/engine_version.h"
#include "engine/sweep/footprint.h"
#include "engine/sweep/grid.h"
#include "engine/sweep/query.h"
#include "engine/sweep/ranking.h"
#include "engine/sweep/resume_token.h"
#include "engine/sweep/row_builder.h"
#include "engine/sweep/sweep_cost.h"

namespace fitmatrix {
namespace {

// Pages start small, so that a client which stops reading pins little memory,
// and grow, so that a deep one costs few sweeps. A key takes 16 bytes.
constexpr int64_t kFirstPageKeys = 1 << 14;
constexpr int64_t kPageGrowth = 8;
constexpr int64_t kMaxPageKeys = 1 << 19;

using ColumnPaths = std::vector<const ColumnPath*>;

// The rank of the last row that `request` could want.
int64_t LastRankOf(const v1::EvaluateMatrixRequest& request) {
  constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();
  return request.limit() > 0 && request.limit() < kNoLimit - request.offset()
             ? request.offset() + request.limit()
             : kNoLimit;
}

int64_t WeightedCellCount(const Grid& grid) {
  return grid.cell_count() *
         (NeedsScalarSolve(grid.prototype.options) ? kScalarCellWeight : 1);
}

// Whether the rows are all the cells in turn, which takes no sweep to find out.
bool WantsGridAsItIs(const Grid& grid,
                     const v1::EvaluateMatrixRequest& request) {
  return request.rank_by() == v1::RANK_BY_NONE &&
         request.filter().ByteSizeLong() == 0 && request.best_per().empty() &&
         !request.pareto_only() && !request.has_basket() &&
         !request.explain() && request.shard_count() <= 1 &&
         grid.wanted_quants.empty();
}

class PagedStream final : public MatrixStream {
 public:
  PagedStream(Grid grid, Query query, const v1::EvaluateMatrixRequest& request,
              const ColumnPaths& columns, const ResumeTokens& tokens,
              const StreamPosition& start)
      : grid_(std::move(grid)),
        query_(std::move(query)),
        tokens_(tokens),
        offset_(request.offset()),
        last_rank_(LastRankOf(request)),
        is_whole_grid_(WantsGridAsItIs(grid_, request)),
        sweep_bytes_(
            SweepBytes(grid_, query_, request) +
            (std::min({kMaxPageKeys, last_rank_, query_.MaxRowCount(grid_)}) *
             int64_t{sizeof(Key)})),
        rows_(grid_, ranking_, request),
        position_(start) {
    if (!columns.empty()) columns_.emplace(grid_, columns);
  }

  int64_t cell_count() const override { return grid_.cell_count(); }
  int64_t weighted_cell_count() const override { return cost_; }
  int64_t sweep_bytes() const override { return sweep_bytes_; }
  bool done() const override { return done_; }
  bool needs_sweep() const override {
    return unsent_count() == 0 && (!IsLastPage() || ranking_.awaits_counts());
  }

  absl::Status Next(absl::FunctionRef<bool()> cancelled,
                    v1::EvaluateMatrixResponse* message) override {
    if (needs_sweep()) RETURN_IF_ERROR(TurnPage(cancelled));
    Pass(std::min(unsent_count(), unskipped_count()));
    const auto keys = absl::MakeConstSpan(page_).subspan(sent_count_);
    if (columns_) {
      message->clear_rows();
      columns_->Pack(keys, message->mutable_columns());
    } else {
      message->clear_columns();
      rows_.Build(keys, position_.row_count + 1, message->mutable_rows());
    }
    Pass(RowCountOf(*message));
    message->set_resume_token(tokens_.Write(position_));
    message->set_catalog_version(grid_.estimator->catalog().source().version());
    message->set_engine_version(EngineVersion());

    done_ = unsent_count() == 0 && IsLastPage();
    message->clear_summary();
    if (done_) {
      v1::MatrixSummary& summary = *message->mutable_summary();
      summary.set_cell_count(grid_.cell_count());
      summary.set_row_count(
          std::max<int64_t>(0, position_.row_count - offset_));
      summary.set_catalog_version(message->catalog_version());
      summary.set_engine_version(message->engine_version());
      ranking_.WriteSummary(&summary);
    }
    return absl::OkStatus();
  }

 private:
  int64_t unsent_count() const { return std::ssize(page_) - sent_count_; }
  int64_t unskipped_count() const {
    return std::max<int64_t>(0, offset_ - position_.row_count);
  }
  bool IsLastPage() const {
    return exhausted_ || position_.row_count >= last_rank_;
  }

  // Moves past the page's next `count` keys.
  void Pass(int64_t count) {
    if (count == 0) return;
    sent_count_ += count;
    position_.row_count += count;
    position_.last_key = page_[sent_count_ - 1];
  }

  absl::Status TurnPage(absl::FunctionRef<bool()> cancelled) {
    const int64_t wanted =
        std::min({page_keys_ + std::min(unskipped_count(), kMaxPageKeys),
                  kMaxPageKeys, last_rank_ - position_.row_count});
    page_keys_ = std::min(page_keys_ * kPageGrowth, kMaxPageKeys);
    page_ =
        std::vector<Key>();  // Frees the last page before the next is built.
    sent_count_ = 0;
    if (is_whole_grid_) {
      const int64_t first = position_.row_count;
      page_.resize(std::clamp<int64_t>(grid_.cell_count() - first, 0, wanted));
      for (size_t i = 0; i < page_.size(); ++i) page_[i].index = first + i;
    } else {
      std::optional<Key> after;
      if (position_.row_count > 0) after = position_.last_key;
      ASSIGN_OR_RETURN(page_, ranking_.Page(after, wanted, cancelled));
      page_.shrink_to_fit();  // A sweep gathers up to twice as many.
    }
    exhausted_ = std::ssize(page_) < wanted;
    return absl::OkStatus();
  }

  const Grid grid_;
  const Query query_;
  const int64_t cost_ = SweepCost(grid_, query_);
  Ranking ranking_{grid_, query_};
  const ResumeTokens tokens_;
  const int64_t offset_;
  const int64_t last_rank_;
  const bool is_whole_grid_;
  const int64_t sweep_bytes_;
  RowBuilder rows_;
  std::optional<ColumnPacker> columns_;  // In place of rows.
  StreamPosition position_;
  std::vector<Key> page_;
  int64_t sent_count_ = 0;  // Of page_, or skipped.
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
  RETURN_IF_ERROR(CheckMatrixLimit(
      "cells' worth of work", SweepCost(grid, query), "max_sweep_cost",
      limits.max_sweep_cost,
      "name fewer models, quants, workloads or device counts"));
  const int64_t ranked = std::min(query.MaxRowCount(grid), LastRankOf(request));
  if (query.rank_by != v1::RANK_BY_NONE) {
    RETURN_IF_ERROR(CheckMatrixLimit(
        request.offset() > 0 ? "ranked rows, with those of the offset,"
                             : "ranked rows",
        ranked, "max_ranked_rows", limits.max_ranked_rows,
        "set a limit, or use RANK_BY_NONE"));
  }
  return CheckMatrixLimit(
      "rows with recommendations",
      request.include_recommendations() ? ranked - request.offset() : 0,
      "max_recommended_rows", limits.max_recommended_rows, "set a limit");
}

absl::StatusOr<ColumnPaths> ColumnsOf(
    const v1::EvaluateMatrixRequest& request) {
  if (!request.columns().empty() &&
      (request.include_recommendations() || request.include_display())) {
    return BadField(request.include_display() ? "include_display"
                                              : "include_recommendations",
                    "it adds to rows, which columns replace; leave out one or "
                    "the other");
  }
  return FindColumnPaths(request.columns());
}

}  // namespace

absl::StatusOr<std::unique_ptr<MatrixStream>> MatrixStream::Open(
    std::shared_ptr<const Estimator> estimator,
    const v1::EvaluateMatrixRequest& request, const MatrixLimits& limits) {
  if (request.offset() < 0) return BadField("offset", "must be 0 or more");
  const absl::StatusOr<ColumnPaths> columns = ColumnsOf(request);
  absl::StatusOr<Grid> created =
      Grid::Create(std::move(estimator), request, limits.max_axis_names);
  BadNames bad;
  if (!created.ok()) bad.Add("models", "", created.status());
  if (!columns.ok()) bad.Add("columns", "", columns.status());
  RETURN_IF_ERROR(bad.status());
  Grid grid = *std::move(created);
  ASSIGN_OR_RETURN(Query query, Query::Create(grid, request));
  RETURN_IF_ERROR(CheckMatrixLimits(grid, query, request, limits));
  const ResumeTokens tokens(request,
                            grid.estimator->catalog().source().version());
  StreamPosition start;
  if (!request.resume_token().empty()) {
    ASSIGN_OR_RETURN(start, tokens.Read(request.resume_token()));
  }
  return std::make_unique<PagedStream>(std::move(grid), std::move(query),
                                       request, *columns, tokens, start);
}

}  // namespace fitmatrix
