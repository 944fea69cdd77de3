#include "server/cli/export/batch_writer.h"

#include <string>

#include "absl/status/status.h"
#include "server/cli/export/csv_line.h"
#include "server/cli/export/evaluation_cells.h"

namespace fitmatrix {
namespace {

void AddBatchLine(const AskedNames& asked,
                  const v1::EvaluateBatchResponse::Result& result,
                  bool has_traffic, CsvLine::Shows shows, std::string& text) {
  const bool failed = result.error_code() != 0;
  CsvLine line(shows, text);
  line.Count("index", result.index());
  line.Text("model", asked.model);
  line.Text("hardware", asked.hardware);
  line.Text("error_code",
            failed ? absl::StatusCodeToString(
                         static_cast<absl::StatusCode>(result.error_code()))
                   : "");
  line.Text("error_message", result.error_message());
  const v1::EvaluateResponse& response = result.response();
  CsvLine answer(failed ? CsvLine::Shows::kBlanks : shows, text);
  AddMainCells(response.evaluation(), answer);
  AddLaterCells(response.evaluation(),
                {.has_traffic = has_traffic,
                 .catalog_version = response.catalog_version(),
                 .engine_version = response.engine_version()},
                answer);
  answer.End();
}

}  // namespace

void AppendBatchCsvHeader(bool has_traffic, std::string& text) {
  AddBatchLine({}, {}, has_traffic, CsvLine::Shows::kNames, text);
}

void AppendBatchCsvLine(const AskedNames& asked,
                        const v1::EvaluateBatchResponse::Result& result,
                        bool has_traffic, std::string& text) {
  AddBatchLine(asked, result, has_traffic, CsvLine::Shows::kValues, text);
}

}  // namespace fitmatrix
