// The results of a batch as CSV.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_BATCH_WRITER_H_
#define FITMATRIX_SERVER_CLI_EXPORT_BATCH_WRITER_H_

#include <string>

#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// A request's model and hardware, as the user wrote them.
struct AskedNames {
  std::string model;
  std::string hardware;
};

// Each appends one line to `text`. `has_traffic` is whether any of the batch's
// requests has, which adds columns.
void AppendBatchCsvHeader(bool has_traffic, std::string& text);
void AppendBatchCsvLine(const AskedNames& asked,
                        const v1::EvaluateBatchResponse::Result& result,
                        bool has_traffic, std::string& text);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_BATCH_WRITER_H_
