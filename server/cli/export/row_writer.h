// The formats of `fitmatrix matrix`. Each streams, in memory that does not grow
// with the number of rows.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_ROW_WRITER_H_
#define FITMATRIX_SERVER_CLI_EXPORT_ROW_WRITER_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "server/cli/terminal/output.h"

namespace fitmatrix {

// What a writer must know of its rows before it sees any.
struct RowShape {
  // A resumed export continues a file that has its header.
  bool starts_file() const { return request.resume_token().empty(); }

  const v1::EvaluateMatrixRequest& request;
  bool of_fleet = false;       // Whether they are a fleet's.
  bool default_limit = false;  // Whether the user chose no limit.
  // Whether some hardware has no price in the buyer's currency.
  bool lacks_prices = false;
  // The request's columns, with any of IsVersionColumn() among them.
  std::vector<std::string> columns;
};

// Turns rows into text, which it appends to `text`, now or in a later call.
class RowWriter {
 public:
  virtual ~RowWriter() = default;

  // The message with the summary is the last.
  virtual absl::Status Add(const v1::EvaluateMatrixResponse& message,
                           std::string& text) = 0;
};

// `shape.request` must outlive the writer.
std::unique_ptr<RowWriter> NewTableWriter(const RowShape& shape, Look look);
std::unique_ptr<RowWriter> NewCsvWriter(const RowShape& shape);
std::unique_ptr<RowWriter> NewJsonLinesWriter(const RowShape& shape);
// For a request with columns. The text is CSV or JSON Lines.
std::unique_ptr<RowWriter> NewColumnWriter(const RowShape& shape, bool as_json);

// Whether it is a column that an export fills from each message's versions.
bool IsVersionColumn(absl::string_view name);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_ROW_WRITER_H_
