// Where an export goes and in what format, from --output and --format.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_EXPORT_FILE_H_
#define FITMATRIX_SERVER_CLI_EXPORT_EXPORT_FILE_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/cli/flags/flags.h"
#include "server/cli/terminal/output.h"
#include "server/cli/terminal/whole_file.h"

namespace fitmatrix {

// Takes the next piece of an export.
using TextSink = absl::FunctionRef<absl::Status(absl::string_view)>;

class ExportFile {
 public:
  // `formats` are some of table, csv and jsonl.
  explicit ExportFile(std::vector<std::string> formats)
      : formats_(std::move(formats)) {}

  // Adds --format and --output. `usual` says what the format is by default.
  void Declare(Flags& flags, absl::string_view usual);

  bool is_standard_output() const { return MeansStandardOutput(path_); }

  // Returns the format that was asked for, or else that the file's ending
  // names, or else `usual`. A name that promises something else is
  // INVALID_ARGUMENT, with the remedy.
  absl::StatusOr<std::string> ChooseFormat(absl::string_view usual) const;

  // Refuses `path`, for JSON that is written after the export, if it could be
  // seen to fail or to do harm. The error names `flag`.
  absl::Status CheckBeside(absl::string_view flag,
                           const std::string& path) const;

  // Calls `fill` with the place that the text goes to, and the way there. A
  // file is written whole or not at all, and compressed if it ends in .gz.
  absl::Status Write(
      const Console& console,
      absl::FunctionRef<absl::Status(const Output&, TextSink)> fill) const;

 private:
  std::vector<std::string> formats_;
  std::string format_;
  std::string path_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_EXPORT_FILE_H_
