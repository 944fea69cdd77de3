#include "server/core/metrics.h"

#include <atomic>
#include <cstddef>
#include <string>

#include "prometheus/counter.h"
#include "prometheus/family.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"
#include "prometheus/text_serializer.h"

namespace fitmatrix {
namespace {

constexpr int kStatusCodeCount =
    static_cast<int>(absl::StatusCode::kUnauthenticated) + 1;

template <typename Builder>
auto& RegisterFamily(Builder builder, prometheus::Registry& registry,
                     const std::string& name, const std::string& help) {
  return builder.Name("fitmatrix_" + name).Help(help).Register(registry);
}

// Looking a series up by its labels costs as much as a basic Evaluate, so each
// is remembered. Racing threads get the same one from `add`.
template <typename Metric, typename Add>
Metric& RememberedSeries(std::atomic<Metric*>& slot, const Add& add) {
  Metric* metric = slot.load(std::memory_order_acquire);
  if (metric == nullptr) {
    metric = &add();
    slot.store(metric, std::memory_order_release);
  }
  return *metric;
}

}  // namespace

struct Metrics::Series {
  prometheus::Family<prometheus::Counter>& Counters(const std::string& name,
                                                    const std::string& help) {
    return RegisterFamily(prometheus::BuildCounter(), registry, name, help);
  }

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls =
      Counters("calls_total", "Finished calls.");
  prometheus::Family<prometheus::Histogram>& durations =
      RegisterFamily(prometheus::BuildHistogram(), registry,
                     "call_duration_seconds", "From arrival to the status.");
  prometheus::Counter& cells =
      Counters("cells_total", "Cells in the grids that were swept.").Add({});
  prometheus::Counter& rows =
      Counters("rows_total", "Rows of matrices that were sent.").Add({});
  prometheus::Family<prometheus::Counter>& batch_results =
      Counters("batch_results_total", "Results of batches that were sent.");
  prometheus::Counter& good_results = batch_results.Add({{"result", "ok"}});
  prometheus::Counter& bad_results = batch_results.Add({{"result", "failed"}});
  prometheus::Family<prometheus::Counter>& reloads =
      Counters("catalog_reloads_total", "Attempts to reload the catalog.");
  // These exist from the start, so that an alert sees the first one as a rise.
  prometheus::Counter& good_reloads = reloads.Add({{"result", "ok"}});
  prometheus::Counter& bad_reloads = reloads.Add({{"result", "failed"}});

  struct OfMethod {
    std::atomic<prometheus::Histogram*> duration;
    std::atomic<prometheus::Counter*> calls_by_code[kStatusCodeCount];
  };
  OfMethod of_method[kTransportCount][kMethodCount] = {};
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {}

Metrics::~Metrics() = default;

void Metrics::CountCall(Transport transport, Method method,
                        absl::StatusCode code, double seconds) {
  const auto labels = [&] {
    return prometheus::Labels{
        {"transport", std::string(TransportName(transport))},
        {"method", std::string(MethodName(method))}};
  };
  const auto add_counter = [&]() -> prometheus::Counter& {
    prometheus::Labels with_code = labels();
    with_code["code"] = absl::StatusCodeToString(code);
    return series_->calls.Add(with_code);
  };
  const auto add_histogram = [&]() -> prometheus::Histogram& {
    return series_->durations.Add(
        labels(), prometheus::Histogram::BucketBoundaries{
                      0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3,
                      10, 30, 100, 300});
  };
  Series::OfMethod& slots =
      series_->of_method[static_cast<int>(transport)][static_cast<int>(method)];
  RememberedSeries(slots.calls_by_code[static_cast<int>(code)], add_counter)
      .Increment();
  RememberedSeries(slots.duration, add_histogram).Observe(seconds);
}

void Metrics::CountCells(int64_t count) {
  series_->cells.Increment(static_cast<double>(count));
}

void Metrics::CountRows(int64_t count) {
  series_->rows.Increment(static_cast<double>(count));
}

void Metrics::CountBatchResults(int64_t answered_count, int64_t failed_count) {
  series_->good_results.Increment(static_cast<double>(answered_count));
  series_->bad_results.Increment(static_cast<double>(failed_count));
}

void Metrics::CountReload(bool succeeded) {
  (succeeded ? series_->good_reloads : series_->bad_reloads).Increment();
}

std::string Metrics::Text(const ServiceGauges& gauges) const {
  // A registry for this scrape alone, so that no old catalog's series lingers.
  prometheus::Registry current;
  const auto family =
      [&](const std::string& name,
          const std::string& help) -> prometheus::Family<prometheus::Gauge>& {
    return RegisterFamily(prometheus::BuildGauge(), current, name, help);
  };
  family("catalog_info", "The catalog that new calls use.")
      .Add({{"version", gauges.catalog_version}})
      .Set(1);
  family("serving", "1 until the server begins to drain.")
      .Add({})
      .Set(gauges.serving ? 1 : 0);
  family("open_streams", "Matrices in progress.")
      .Add({})
      .Set(static_cast<double>(gauges.open_stream_count));
  auto& queued = family("queued_sweeps", "Sweeps waiting for a thread.");
  for (size_t i = 0; i < kSweepSizes.size(); ++i) {
    queued.Add({{"size", std::string(kSweepSizes[i].name)}})
        .Set(static_cast<double>(gauges.queued_sweep_counts[i]));
  }
  family("memory_held_bytes", "What calls hold of the memory budget.")
      .Add({})
      .Set(static_cast<double>(gauges.held_memory_bytes));
  family("memory_budget_bytes", "The most that calls may hold.")
      .Add({})
      .Set(static_cast<double>(gauges.memory_budget_bytes));
  RegisterFamily(prometheus::BuildCounter(), current, "log_lines_dropped_total",
                 "Lines lost because the log was not read.")
      .Add({})
      .Increment(static_cast<double>(gauges.dropped_log_line_count));
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(series_->registry.Collect()) +
         serializer.Serialize(current.Collect());
}

}  // namespace fitmatrix
