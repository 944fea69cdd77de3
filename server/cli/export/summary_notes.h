// What a matrix's summary says beside its totals, in sentences.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_SUMMARY_NOTES_H_
#define FITMATRIX_SERVER_CLI_EXPORT_SUMMARY_NOTES_H_

#include <string>
#include <vector>

#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// The counts that `explain` asks for, and then the summary's own notes.
std::vector<std::string> SummaryNotes(const v1::EvaluateMatrixRequest& request,
                                      const v1::MatrixSummary& summary);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_SUMMARY_NOTES_H_
