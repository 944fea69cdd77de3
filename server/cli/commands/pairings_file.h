// Reads the pairings of a batch, from CSV or JSON Lines.

#ifndef FITMATRIX_SERVER_CLI_COMMANDS_PAIRINGS_FILE_H_
#define FITMATRIX_SERVER_CLI_COMMANDS_PAIRINGS_FILE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

struct Pairing {
  int line = 0;  // Of the file, from 1.
  v1::EvaluateRequest request;
};

struct PairingsFile {
  std::vector<Pairing> pairings;
  std::string note;  // For the user, on what was ignored. It may be empty.
};

// `text` is from DecodeText(). It is a table with the columns model and
// hardware, and any of quant, workload, file_gib and the fields of v1::Options;
// or else an EvaluateRequest in JSON on each line. What a line leaves out comes
// from `defaults`. Names are not looked up.
//
// More than kMaxTableRows pairings are refused. Every error is INVALID_ARGUMENT
// and, where a line is at fault, starts with "line N: ".
absl::StatusOr<PairingsFile> ParsePairings(absl::string_view text,
                                           const v1::EvaluateRequest& defaults);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_COMMANDS_PAIRINGS_FILE_H_
