// A table's columns are sized to its first rows, which are held back until
// then. If those are all its rows, what they share is said once above them.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "server/cli/export/row_writer.h"
#include "server/cli/export/summary_notes.h"
#include "server/cli/report/money.h"
#include "server/cli/report/wording.h"
#include "server/cli/terminal/page.h"

namespace fitmatrix {
namespace {

constexpr size_t kSizingRowCount = 2000;

// The columns that can go above the table: from the machine to the runtime, and
// the price.
constexpr size_t kFirstAxisColumn = 1;
constexpr size_t kAxisColumnCount = 6;
constexpr size_t kPriceColumn = 14;

bool RanksOnPrice(const v1::EvaluateMatrixRequest& request) {
  return request.rank_by() == v1::RANK_BY_PRICE ||
         request.rank_by() == v1::RANK_BY_VALUE || request.pareto_only();
}

std::vector<TableColumn> MatrixColumns(const RowShape& shape) {
  const v1::RankBy rank_by = shape.request.rank_by();
  const bool by_price = RanksOnPrice(shape.request);
  return {{"#", true},
          {"Machine"},
          {"Model"},
          {"Hardware", false, shape.of_fleet ? 3 : 0},
          {"Quant"},
          {"Workload"},
          {"Runtime", false, 6},
          {"Verdict", false, 1},
          {"Score", true},
          {"GiB", true, 5},
          {"Host GiB", true},
          {"tok/s", true},
          {"Likely", true, 7},
          {"TTFT", true, rank_by == v1::RANK_BY_TTFT ? 0 : 4},
          {"Price", false, by_price ? 0 : 2},
          {"Why not", false, 8}};
}

// A fleet's rows give a machine's name and its devices, and others one or the
// other. `cell` is the row's own, or one of its basket's.
TableRow MatrixCells(const v1::Row& row, const v1::Evaluation& cell,
                     const v1::Buyer& buyer, const std::string* fleet_devices) {
  const std::string hardware =
      row.hardware_name().empty() ? HardwareInWords(cell) : row.hardware_name();
  const bool is_named = row.members().empty() && !row.model_name().empty();
  return {{absl::StrCat(row.rank()), Ink::kFaint},
          fleet_devices != nullptr ? cell.machine_name() : "",
          is_named ? row.model_name() : cell.model_id(),
          fleet_devices != nullptr ? *fleet_devices : hardware,
          cell.quant(),
          cell.workload(),
          cell.options().runtime(),
          VerdictPhrase(cell),
          ScorePhrase(cell),
          RequiredGibInWords(cell),
          HostGibInWords(cell),
          DecodeInWords(cell.speed()),
          {DecodeRangeInWords(cell.speed()), Ink::kFaint},
          cell.serving().saturated() ? Phrase("saturated", Ink::kRed)
                                     : Phrase(TtftInWords(cell.speed())),
          ComparedCostInWords(cell, buyer),
          {cell.reason().message(), Ink::kFaint}};
}

class TableWriter : public RowWriter {
 public:
  TableWriter(const RowShape& shape, Look look)
      : shape_(shape), page_(look), columns_(MatrixColumns(shape)) {
    if (!shape.of_fleet) return;
    for (const v1::Machine& machine : shape.request.machines())
      devices_by_id_[machine.id()] = DevicesInWords(machine);
  }

  absl::Status Add(const v1::EvaluateMatrixResponse& message,
                   std::string& text) override {
    for (const v1::Row& row : message.rows()) AddRow(row);
    if (message.has_summary()) Finish(message.summary());
    text += page_.Take();
    return absl::OkStatus();
  }

 private:
  struct Notes {
    std::string reason;
    std::string more_models;
    std::string upgrades;
  };

  // A basket has a line for each model, with the rank on the first.
  void AddRow(const v1::Row& row) {
    const auto devices = devices_by_id_.find(row.evaluation().machine_id());
    const auto hold = [&](const v1::Evaluation& cell) {
      held_rows_.push_back(MatrixCells(
          row, cell, shape_.request.buyer(),
          devices == devices_by_id_.end() ? nullptr : &devices->second));
      held_notes_.emplace_back();
    };
    if (row.members().empty()) hold(row.evaluation());
    for (int i = 0; i < row.members_size(); ++i) {
      hold(row.members(i));
      if (i > 0) held_rows_.back().front() = {};
    }
    const v1::Cost& cost = row.evaluation().cost();
    has_only_rent_ |= cost.rented() && cost.devices() == 0;
    // A basket's is about its worst model.
    const std::string reason =
        row.members().empty() || row.reason().empty()
            ? row.reason()
            : absl::StrCat(row.evaluation().model_id(), ": ", row.reason());
    held_notes_.back() = {reason, MoreModelsInWords(row), UpgradesInWords(row)};
    if (!started_ && held_rows_.size() < kSizingRowCount) return;
    if (!started_) {
      // A later row may have what the first ones lack, and a longer rank.
      for (TableColumn& column : columns_) {
        column.width = DisplayWidth(column.title);
      }
      columns_.front().width = 8;
      if (!shape_.of_fleet) columns_[kFirstAxisColumn].width = 0;
    }
    Release();
  }

  void Finish(const v1::MatrixSummary& summary) {
    if (!held_rows_.empty()) {
      LiftSharedCells();
      Release();
    }
    if (started_) page_.Line();
    page_.Paragraph({Footer(summary), Ink::kFaint});
    for (const std::string& note : SummaryNotes(shape_.request, summary))
      page_.Paragraph(note);
    if (has_only_rent_ && RanksOnPrice(shape_.request) &&
        !shape_.request.buyer().hourly()) {
      page_.Paragraph(
          {"Rents were not ranked; --hourly ranks them.", Ink::kFaint});
    }
    page_.EndTable();
  }

  void LiftSharedCells() {
    if (held_rows_.size() < 2) return;
    std::vector<std::string> shared;
    const auto lift = [&](size_t column) {
      const std::string first = held_rows_.front()[column].text;
      if (!std::all_of(
              held_rows_.begin(), held_rows_.end(),
              [&](const TableRow& row) { return row[column].text == first; })) {
        return;
      }
      shared.push_back(first);
      for (TableRow& row : held_rows_) row[column] = {};
    };
    for (size_t i = 0; i < kAxisColumnCount; ++i) lift(kFirstAxisColumn + i);
    lift(kPriceColumn);
    const std::string heading = Dotted(shared);
    if (heading.empty()) return;
    page_.Paragraph({heading, Ink::kBold});
    page_.Line();
  }

  void Release() {
    if (!std::exchange(started_, true)) page_.StartTable(columns_, held_rows_);
    const int indent = columns_.front().width + 2;
    for (size_t i = 0; i < held_rows_.size(); ++i) {
      page_.AddRow(columns_, held_rows_[i]);
      const Notes& notes = held_notes_[i];
      if (!notes.reason.empty())
        page_.Labelled("", indent, {notes.reason, Ink::kFaint});
      if (!notes.more_models.empty()) {
        page_.Labelled("", indent,
                       {"Also runs: " + notes.more_models, Ink::kFaint});
      }
      if (!notes.upgrades.empty()) {
        page_.Labelled("", indent,
                       {"Upgrades: " + notes.upgrades, Ink::kFaint});
      }
    }
    held_rows_.clear();
    held_notes_.clear();
  }

  std::string Footer(const v1::MatrixSummary& summary) const {
    const std::string cells = PluralText(summary.cell_count(), "cell");
    if (const int64_t offset = shape_.request.offset(); offset > 0) {
      return summary.row_count() == 0
                 ? absl::StrCat("No rows after the first ", CountText(offset),
                                " from ", cells, "; try a lower --offset.")
                 : absl::StrCat("Rows ", CountText(offset + 1), " to ",
                                CountText(offset + summary.row_count()),
                                " from ", cells, ".");
    }
    if (summary.row_count() == 0) {
      const bool needs_prices = shape_.request.pareto_only() ||
                                shape_.request.filter().max_price_usd() > 0;
      return absl::StrCat("No rows from ", cells,
                          needs_prices && shape_.lacks_prices
                              ? "; only hardware with a price in this currency "
                                "can pass."
                              : "; try a looser filter.");
    }
    if (shape_.default_limit && summary.row_count() == shape_.request.limit()) {
      return absl::StrCat("The first ", PluralText(summary.row_count(), "row"),
                          " from ", cells,
                          ". --limit=N shows more, and --limit=0 all.");
    }
    return absl::StrCat(PluralText(summary.row_count(), "row"), " from ", cells,
                        ".");
  }

  RowShape shape_;
  Page page_;
  std::vector<TableColumn> columns_;
  absl::flat_hash_map<std::string, std::string> devices_by_id_;  // Of a fleet.
  std::vector<TableRow> held_rows_;
  std::vector<Notes> held_notes_;
  bool started_ = false;
  bool has_only_rent_ = false;  // Whether some row has no price but its rent.
};

}  // namespace

std::unique_ptr<RowWriter> NewTableWriter(const RowShape& shape, Look look) {
  return std::make_unique<TableWriter>(shape, look);
}

}  // namespace fitmatrix
