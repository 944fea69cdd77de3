#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "server/cli/export/csv_line.h"
#include "server/cli/export/evaluation_cells.h"
#include "server/cli/export/parallel_lines.h"
#include "server/cli/export/row_writer.h"
#include "server/cli/report/wording.h"

namespace fitmatrix {
namespace {

// "qwen3-8b Q4_K_M chat (runs-well, 128 tok/s); ...".
std::string MembersInWords(const v1::Row& row) {
  return absl::StrJoin(
      row.members(), "; ", [](std::string* out, const v1::Evaluation& member) {
        absl::StrAppend(out, member.model_id(), " ", member.quant(), " ",
                        member.workload(), " (", EnumWord(member.verdict()),
                        ", ", DecodeInWords(member.speed()), " tok/s)");
      });
}

void AddBasketCells(const v1::Row& row, CsvLine& line) {
  const auto add_mean = [&](absl::string_view name, auto figure_of) {
    double sum = 0;
    for (const v1::Evaluation& member : row.members()) sum += figure_of(member);
    line.Figure(name, sum / std::max(1, row.members_size()));
  };
  using Member = const v1::Evaluation&;
  line.Text("members", MembersInWords(row));
  add_mean("mean_score", [](Member each) { return each.score(); });
  add_mean("mean_decode_tokens_per_second",
           [](Member each) { return each.speed().decode_tokens_per_second(); });
  add_mean("mean_ttft_ms", [](Member each) { return each.speed().ttft_ms(); });
}

class CsvWriter : public RowWriter {
 public:
  explicit CsvWriter(const RowShape& shape)
      : shape_(shape), needs_header_(shape.starts_file()) {}

  absl::Status Add(const v1::EvaluateMatrixResponse& message,
                   std::string& text) override {
    const ExportFacts facts = {
        .has_traffic = shape_.request.options().has_traffic(),
        .catalog_version = message.catalog_version(),
        .engine_version = message.engine_version()};
    if (std::exchange(needs_header_, false))
      AddLine({}, facts, CsvLine(CsvLine::Shows::kNames, text));
    AppendLinesInParallel(
        message.rows_size(), text, [&](int i, std::string& to) {
          AddLine(message.rows(i), facts, CsvLine(CsvLine::Shows::kValues, to));
        });
    return absl::OkStatus();
  }

 private:
  void AddLine(const v1::Row& row, const ExportFacts& facts,
               CsvLine line) const {
    const v1::Evaluation& cell = row.evaluation();
    line.Count("rank", row.rank());
    if (shape_.of_fleet) line.Text("machine", cell.machine_name());
    AddMainCells(cell, line);
    if (shape_.request.include_recommendations()) {
      line.Text("more_models", MoreModelsInWords(row));
      line.Text("upgrades", UpgradesInWords(row));
    }
    if (shape_.request.shard_count() > 0) {
      // The prefix keeps a spreadsheet from reading digits as a number.
      line.Text("sort_key", "0x" + absl::BytesToHexString(row.sort_key()));
    }
    // Later columns go last, so that every earlier one keeps its position.
    AddLaterCells(cell, facts, line);
    if (shape_.request.has_basket()) AddBasketCells(row, line);
    if (shape_.request.include_display()) {
      line.Text("model_name", row.model_name());
      line.Text("hardware_name", row.hardware_name());
      line.Text("verdict_reason", row.reason());
    }
    line.End();
  }

  RowShape shape_;
  bool needs_header_;
};

}  // namespace

std::unique_ptr<RowWriter> NewCsvWriter(const RowShape& shape) {
  return std::make_unique<CsvWriter>(shape);
}

}  // namespace fitmatrix
