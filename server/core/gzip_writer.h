// Compresses text on its way to an output.

#ifndef FITMATRIX_SERVER_CORE_GZIP_WRITER_H_
#define FITMATRIX_SERVER_CORE_GZIP_WRITER_H_

#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace fitmatrix {

class GzipWriter {
 public:
  // It takes each piece of the compressed bytes in turn.
  using Sink = std::function<absl::Status(absl::string_view)>;

  explicit GzipWriter(Sink out);
  ~GzipWriter();

  // REQUIRES: `text` is under 4 GiB.
  absl::Status Write(absl::string_view text);
  // The file is not valid until this, the last call.
  absl::Status Finish();

 private:
  struct Stream;

  absl::Status Deflate(absl::string_view text, int flush);

  const Sink out_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_GZIP_WRITER_H_
