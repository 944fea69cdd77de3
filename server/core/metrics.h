// The server's Prometheus metrics. docs/operations.md lists them.

#ifndef FITMATRIX_SERVER_CORE_METRICS_H_
#define FITMATRIX_SERVER_CORE_METRICS_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "server/core/call.h"
#include "server/core/scheduler.h"

namespace fitmatrix {

// What is read at each scrape rather than counted.
struct ServiceGauges {
  std::string catalog_version;
  bool serving = false;
  int64_t open_stream_count = 0;
  std::array<int64_t, kSweepSizes.size()> queued_sweep_counts = {};
  int64_t held_memory_bytes = 0;
  int64_t memory_budget_bytes = 0;
  int64_t dropped_log_line_count = 0;
};

// Thread-safe. Counting allocates only the first time that a series is used.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void CountCall(Transport transport, Method method, absl::StatusCode code,
                 double seconds);
  void CountCells(int64_t count);
  void CountRows(int64_t count);
  void CountBatchResults(int64_t answered_count, int64_t failed_count);
  void CountReload(bool succeeded);

  // Returns the text exposition.
  std::string Text(const ServiceGauges& gauges) const;

 private:
  struct Series;

  const std::unique_ptr<Series> series_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CORE_METRICS_H_
