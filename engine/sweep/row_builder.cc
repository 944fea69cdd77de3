#include "engine/sweep/row_builder.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "engine/advice/findings.h"
#include "engine/answer/verdict.h"
#include "engine/sweep/parallel_fill.h"
#include "engine/sweep/resume_token.h"

namespace fitmatrix {
namespace {

// Either comes to a few hundred kB in memory, where a stream holds two.
constexpr size_t kRowsPerMessage = 250;
constexpr size_t kRecommendedRowsPerMessage = 50;

void WriteDisplay(const Cell& cell, v1::Row* row) {
  row->set_model_name(cell.model->entry->name());
  row->set_hardware_name(
      MachineText(*cell.machine, cell.options.device_count()));
  row->set_reason(VerdictLine(row->evaluation()));
}

}  // namespace

RowBuilder::RowBuilder(const Grid& grid, const Ranking& ranking,
                       const v1::EvaluateMatrixRequest& request)
    : grid_(grid),
      ranking_(ranking),
      sharded_(request.shard_count() > 0),
      for_display_(request.include_display()) {
  if (request.include_recommendations())
    advisor_.emplace(grid_.estimator.get());
}

void RowBuilder::Build(absl::Span<const Key> keys, int64_t first_rank,
                       google::protobuf::RepeatedPtrField<v1::Row>* rows) {
  const size_t most = std::min(
      keys.size(), advisor_ ? kRecommendedRowsPerMessage : kRowsPerMessage);
  FillInParallel(static_cast<int>(most), rows, [&](int i, v1::Row* row) {
    row->set_rank(first_rank + i);
    return WriteRow(keys[i], row);
  });
}

size_t RowBuilder::WriteRow(const Key& key, v1::Row* row) {
  Cell cell = grid_.prototype;
  grid_.MoveTo(key.index, &cell);
  grid_.estimator->Evaluate(cell, row->mutable_evaluation());
  ranking_.WriteMembers(key, row);
  row->clear_sort_key();
  if (sharded_) row->set_sort_key(SortKeyOf(key));
  row->clear_model_name();
  row->clear_hardware_name();
  row->clear_reason();
  if (for_display_) WriteDisplay(cell, row);
  row->clear_more_models();
  row->clear_upgrades();
  if (advisor_) {
    // Neighbouring rows share most of this work, so one advisor does it all.
    const std::scoped_lock lock(advisor_mutex_);
    advisor_->Advise(cell, row);
  }
  // Rows that list devices or labels can be 30 times the usual size.
  const bool is_small = !advisor_ && !for_display_ && row->members().empty() &&
                        cell.machine->is_bare() &&
                        row->evaluation().devices().empty();
  return is_small ? 0 : row->ByteSizeLong();
}

}  // namespace fitmatrix
