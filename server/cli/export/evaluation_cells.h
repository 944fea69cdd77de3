// The cells of a CSV line that show an evaluation, for matrices and batches.
// A column never moves, so a matrix has some of its own between the two runs.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_EVALUATION_CELLS_H_
#define FITMATRIX_SERVER_CLI_EXPORT_EVALUATION_CELLS_H_

#include "absl/strings/string_view.h"
#include "fitmatrix/v1/evaluation.pb.h"
#include "server/cli/export/csv_line.h"

namespace fitmatrix {

// From model_id to reason.
void AddMainCells(const v1::Evaluation& cell, CsvLine& line);

// What is the same on many lines.
struct ExportFacts {
  bool has_traffic = false;
  absl::string_view catalog_version;
  absl::string_view engine_version;
};

// From machine_id to verdict.
void AddLaterCells(const v1::Evaluation& cell, const ExportFacts& facts,
                   CsvLine& line);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_EVALUATION_CELLS_H_
