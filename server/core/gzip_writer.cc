#include "server/core/gzip_writer.h"

#include <zlib.h>

#include <array>
#include <memory>
#include <utility>

#include "catalog/base/status.h"

namespace fitmatrix {

struct GzipWriter::Stream : z_stream {};

GzipWriter::GzipWriter(Sink out)
    : out_(std::move(out)), stream_(std::make_unique<Stream>()) {
  // The usual level, 6, would take most of an export's or an answer's time.
  constexpr int kLevel = 3;
  constexpr int kWithGzipHeader = 16;
  constexpr int kUsualMemoryLevel = 8;
  // If this fails, so does deflate().
  deflateInit2(stream_.get(), kLevel, Z_DEFLATED, MAX_WBITS + kWithGzipHeader,
               kUsualMemoryLevel, Z_DEFAULT_STRATEGY);
}

GzipWriter::~GzipWriter() { deflateEnd(stream_.get()); }

absl::Status GzipWriter::Write(absl::string_view text) {
  return Deflate(text, Z_NO_FLUSH);
}

absl::Status GzipWriter::Finish() { return Deflate("", Z_FINISH); }

absl::Status GzipWriter::Deflate(absl::string_view text, int flush) {
  stream_->next_in = reinterpret_cast<const Bytef*>(text.data());
  stream_->avail_in = static_cast<uInt>(text.size());
  std::array<char, 1 << 16> buffer;
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_->avail_out = buffer.size();
    if (deflate(stream_.get(), flush) == Z_STREAM_ERROR)
      return absl::InternalError("zlib could not compress the output");
    RETURN_IF_ERROR(out_({buffer.data(), buffer.size() - stream_->avail_out}));
  } while (stream_->avail_out == 0);
  return absl::OkStatus();
}

}  // namespace fitmatrix
