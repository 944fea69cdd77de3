// Writes a file that is complete or absent, never half-written.

#ifndef FITMATRIX_SERVER_CLI_TERMINAL_WHOLE_FILE_H_
#define FITMATRIX_SERVER_CLI_TERMINAL_WHOLE_FILE_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "server/cli/terminal/output.h"

namespace fitmatrix {

// Calls `fill` with a hidden file beside `path`, which takes the place of
// `path` once all of it is on disk. After an error, or a signal that ends the
// process and can be caught, it is removed and `path` is as it was. A device or
// a named pipe cannot be replaced, so it is written in place.
//
// REQUIRES: one call at a time in the process, whose signals it handles.
absl::Status WriteWholeFile(
    const std::string& path,
    absl::FunctionRef<absl::Status(const Output&)> fill);

// Whether `path`, the value of an --output, means standard output.
inline bool MeansStandardOutput(const std::string& path) {
  return path.empty() || path == "-";
}

// Calls `fill` with standard output if `path` means that, and is otherwise
// WriteWholeFile().
absl::Status WriteOutput(const std::string& path, const Console& console,
                         absl::FunctionRef<absl::Status(const Output&)> fill);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_TERMINAL_WHOLE_FILE_H_
