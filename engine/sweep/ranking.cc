#include "engine/sweep/ranking.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "engine/advice/findings.h"
#include "engine/sweep/sweep.h"

namespace fitmatrix {

absl::StatusOr<std::vector<Key>> Ranking::Page(
    std::optional<Key> after, size_t count,
    absl::FunctionRef<bool()> cancelled) {
  if (query_.basket.has_value() && !basket_.has_value()) {
    ASSIGN_OR_RETURN(basket_, Basket::Rank(grid_, query_, cancelled));
  }
  if (awaits_counts()) RETURN_IF_ERROR(Count(cancelled));
  if (count == 0) return std::vector<Key>();
  if (!basket_.has_value())
    return SweepPage(grid_, query_, after, count, cancelled);
  const std::vector<Key>& rows = basket_->rows();
  const auto first =
      after.has_value() ? std::ranges::upper_bound(rows, *after) : rows.begin();
  return std::vector<Key>(first, first + std::min(static_cast<ptrdiff_t>(count),
                                                  rows.end() - first));
}

absl::Status Ranking::Count(absl::FunctionRef<bool()> cancelled) {
  ASSIGN_OR_RETURN(Census census, TakeCensus(grid_, query_, cancelled));
  if (basket_.has_value()) {
    matched_count_ = std::ssize(basket_->rows());
  } else if (query_.KeepsEveryCell()) {
    matched_count_ = census.passing_count;
  } else {
    ASSIGN_OR_RETURN(matched_count_, CountRows(grid_, query_, cancelled));
  }
  census_ = std::move(census);
  return absl::OkStatus();
}

void Ranking::WriteMembers(const Key& key, v1::Row* row) const {
  row->clear_members();
  if (!basket_.has_value()) return;
  Cell cell = grid_.prototype;
  for (const Key& member : basket_->MembersOf(key)) {
    grid_.MoveTo(member.index, &cell);
    grid_.estimator->Evaluate(cell, row->add_members());
  }
}

void Ranking::WriteSummary(v1::MatrixSummary* summary) const {
  if (census_.has_value()) {
    summary->set_matched_count(matched_count_);
    for (const auto& [field, count] : census_->dropped_counts) {
      (*summary->mutable_dropped_counts())[std::string(field)] = count;
    }
  }
  for (const v1::Finding& note : query_.entries.notes) {
    *summary->add_notes() = note;
  }
  if (!basket_.has_value()) return;
  for (const size_t model : basket_->AbsentModels()) {
    AddFinding(
        "basket_model_absent",
        absl::StrCat(
            "There are no rows, since ", grid_.models[model]->entry->id(),
            " has no cell that runs",
            query_.filter_fields.empty() ? "" : " and passes the filter", "."),
        summary->mutable_notes());
  }
}

}  // namespace fitmatrix
