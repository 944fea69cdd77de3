// Moves a matrix's rows from a client, through a format, to an output.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_MATRIX_EXPORT_H_
#define FITMATRIX_SERVER_CLI_EXPORT_MATRIX_EXPORT_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/client/client.h"
#include "server/cli/export/export_file.h"
#include "server/cli/export/row_writer.h"
#include "server/cli/terminal/output.h"

namespace fitmatrix {

struct ExportOptions {
  // A terminal for the progress bar. Null: there is no bar.
  const Output* progress = nullptr;
  // Whether the error of a stream that breaks gives the token that continues
  // after the last row written. The writer must hold back no rows.
  bool offer_resume = false;
};

absl::StatusOr<v1::MatrixSummary> ExportMatrix(
    const Client& client, const v1::EvaluateMatrixRequest& request,
    RowWriter& writer, TextSink out, const ExportOptions& options);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_MATRIX_EXPORT_H_
