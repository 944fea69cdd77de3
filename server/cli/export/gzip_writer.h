// Compresses text on its way to an output.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_GZIP_WRITER_H_
#define FITMATRIX_SERVER_CLI_EXPORT_GZIP_WRITER_H_

#include <memory>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "server/cli/terminal/output.h"

namespace fitmatrix {

class GzipWriter {
 public:
  // `out` must outlive it.
  explicit GzipWriter(const Output& out);
  ~GzipWriter();

  // REQUIRES: `text` is under 4 GiB.
  absl::Status Write(absl::string_view text);
  // The file is not valid until this, the last call.
  absl::Status Finish();

 private:
  struct Stream;

  absl::Status Deflate(absl::string_view text, int flush);

  const Output& out_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_GZIP_WRITER_H_
