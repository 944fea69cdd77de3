#include "server/cli/export/evaluation_cells.h"

#include "server/cli/report/wording.h"

namespace fitmatrix {
namespace {

void AddMemoryCells(const v1::Evaluation& cell, CsvLine& line) {
  const v1::Memory& memory = cell.memory();
  const bool known = cell.has_memory();
  line.Figure("required_gib", memory.required_gib(), known);
  line.Figure("available_gib", memory.available_gib(), known);
  line.Figure("weights_gib", memory.weights_gib(), known);
  line.Figure("kv_cache_gib", memory.kv_cache_gib(), known);
  line.Figure("offloaded_gib", memory.offloaded_gib(), known);
  line.Figure("file_gib", memory.file_gib(), known);
  line.Count("safe_context_tokens", cell.safe_context_tokens());
  line.Count("max_concurrency", cell.max_concurrency());
}

void AddSpeedCells(const v1::Evaluation& cell, CsvLine& line) {
  const v1::Speed& speed = cell.speed();
  const bool known = cell.has_speed();
  line.Figure("decode_tokens_per_second", speed.decode_tokens_per_second(),
              known);
  line.Figure("decode_low_tokens_per_second",
              speed.decode_low_tokens_per_second(), known);
  line.Figure("decode_high_tokens_per_second",
              speed.decode_high_tokens_per_second(), known);
  line.Figure("total_tokens_per_second", speed.total_tokens_per_second(),
              known);
  line.Figure("prefill_tokens_per_second", speed.prefill_tokens_per_second(),
              known);
  line.Figure("ttft_ms", speed.ttft_ms(), known);
  line.Text("basis", EnumWord(cell.basis()));
}

// The mean time to the first token is under ttft_ms.
void AddServingCells(const v1::Evaluation& cell, CsvLine& line) {
  const v1::Serving& serving = cell.serving();
  const bool known = cell.has_serving();
  line.Figure("ttft_p95_ms", serving.ttft_p95_ms(), known);
  line.Figure("tpot_ms", serving.tpot_ms(), known);
  line.Figure("requests_per_second", serving.requests_per_second(), known);
  line.Figure("max_requests_per_second", serving.max_requests_per_second(),
              known);
  line.Switch("saturated", serving.saturated(), known);
  line.Figure("kv_pool_gib", cell.memory().kv_pool_gib(), cell.has_memory());
  line.Text("parallel", ParallelPlanInWords(cell));
}

void AddMachineCells(const v1::Evaluation& cell, CsvLine& line) {
  line.Text("machine_id", cell.machine_id());
  line.Text("machine_name", cell.machine_name());
  line.Text("machine_labels", LabelsInWords(cell.machine_labels()));
  line.Figure("host_needed_gib", cell.memory().host_needed_gib(),
              cell.has_memory());
  const v1::Cost& cost = cell.cost();
  line.Text("currency", cost.currency());
  line.Money("cost_devices", cost.devices());
  line.Money("cost_host", cost.host());
  line.Money("cost_total", cost.total());
  line.Money("cost_per_hour", cost.per_hour());
  line.Money("cost_per_million_output_tokens",
             cost.per_million_output_tokens());
  line.Text("price_condition", EnumWord(cost.condition()));
}

}  // namespace

void AddMainCells(const v1::Evaluation& cell, CsvLine& line) {
  line.Text("model_id", cell.model_id());
  line.Text("hardware_id", cell.hardware_id());
  line.Count("device_count", cell.options().device_count());
  line.Text("quant", cell.quant());
  line.Text("workload", cell.workload());
  line.Text("runtime", cell.options().runtime());
  line.Count("context_tokens", cell.options().context_tokens());
  line.Count("concurrency", cell.options().concurrency());
  line.Text("fit", EnumWord(cell.fit()));
  line.Figure("score", cell.score());
  line.Text("grade", cell.grade());
  AddMemoryCells(cell, line);
  AddSpeedCells(cell, line);
  line.Figure("price_usd", cell.price_usd(), cell.price_usd() > 0);
  line.Text("price_kind", EnumWord(cell.price_kind()));
  line.Text("price_basis", EnumWord(cell.price_basis()));
  line.Text("price_date", cell.price_date());
  line.Switch("published_file_known", cell.published_file_known());
  line.Text("caveats", CaveatsInWords(cell));
  line.Text("reason", cell.reason().message());
}

void AddLaterCells(const v1::Evaluation& cell, const ExportFacts& facts,
                   CsvLine& line) {
  AddMachineCells(cell, line);
  if (facts.has_traffic) AddServingCells(cell, line);
  line.Text("catalog_version", facts.catalog_version);
  line.Text("engine_version", facts.engine_version);
  line.Switch("too_slow", cell.too_slow());
  line.Text("verdict", EnumWord(cell.verdict()));
}

}  // namespace fitmatrix
