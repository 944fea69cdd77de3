// Formats many lines of an export on several threads.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_PARALLEL_LINES_H_
#define FITMATRIX_SERVER_CLI_EXPORT_PARALLEL_LINES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/sweep/parallel_for.h"

namespace fitmatrix {

// As calling `append(i, text)` for each of [0, count) in turn.
inline void AppendLinesInParallel(
    size_t count, std::string& text,
    absl::FunctionRef<void(int, std::string&)> append) {
  constexpr size_t kPartCount = 16;
  std::vector<std::string> parts(std::min(count, kPartCount));
  ParallelFor(std::ssize(parts), [&](int64_t part) {
    // Apart from its neighbours in `parts`, which other threads are changing.
    std::string lines;
    const size_t end = count * (part + 1) / parts.size();
    for (size_t i = count * part / parts.size(); i < end; ++i)
      append(static_cast<int>(i), lines);
    parts[part].swap(lines);
  });
  for (const std::string& part : parts) text += part;
}

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_PARALLEL_LINES_H_
