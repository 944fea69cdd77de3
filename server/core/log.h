// The server's log: one JSON object a line, on standard error.
//
//   LogLine("reloaded").Add("catalog_version", version).Info();

#ifndef FITMATRIX_SERVER_CORE_LOG_H_
#define FITMATRIX_SERVER_CORE_LOG_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace fitmatrix {

// Values may be anything that a user sent. They are cut short and escaped to
// printable ASCII, so none can forge a line or a field, or drive a terminal.
class LogLine {
 public:
  explicit LogLine(absl::string_view event);

  // REQUIRES: `key` needs no escaping.
  LogLine& Add(absl::string_view key, absl::string_view value);
  LogLine& Add(absl::string_view key, int64_t value);

  // Queue the line, with the time and the level. Neither ever waits.
  void Info() const;
  void Error() const;

  // The members of the object so far, without its braces.
  const std::string& members() const { return members_; }

 private:
  std::string members_;
};

// The lines that were lost, because standard error was closed or not read.
int64_t DroppedLogLineCount();

// Waits up to `timeout` for the lines so far to be written.
void FlushLog(absl::Duration timeout);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_LOG_H_
