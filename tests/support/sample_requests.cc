#include "tests/support/sample_requests.h"

#include <cstdlib>
#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "google/protobuf/text_format.h"

namespace fitmatrix {
namespace {

// Parses textproto in which $MODEL, $CARD, $RIG and $NODE stand for entries.
template <typename Request>
std::vector<Request> ParseSamples(std::initializer_list<const char*> texts) {
  std::vector<Request> requests;
  for (const char* text : texts) {
    const std::string whole = absl::StrReplaceAll(
        text, {{"$MODEL", "{ name: 'rough' parameter_count: 7000000000 }"},
               {"$CARD", R"({ name: 'card' memory_gib: 24 price_usd: 700
                              bandwidth_gb_per_second: 900 })"},
               {"$RIG", R"({ devices { hardware: 'RTX 3090' }
                    devices { hardware: 'RTX 3060 12GB' pcie_lane_count: 4 }
                    host { memory_gib: 64 pcie_generation: 3 }
                    price: 1500 labels { key: 'sku' value: 'a' } })"},
               {"$NODE", R"({ price_per_hour: 9 devices_per_node: 2
                    devices { count: 4 custom_hardware {
                      name: 'module' architecture: 'Hopper' memory_gib: 80
                      bandwidth_gb_per_second: 3000 is_module: true
                      segment: SEGMENT_DATACENTER
                      interconnect_gb_per_second: 450 } } })"}});
    if (!google::protobuf::TextFormat::ParseFromString(
            whole, &requests.emplace_back())) {
      std::abort();  // The parser has said why.
    }
  }
  return requests;
}

}  // namespace

std::vector<v1::EvaluateRequest> SamplePairings(const Catalog& catalog) {
  auto requests = ParseSamples<v1::EvaluateRequest>({
      "model: 'llama3.1:8b-instruct-q8_0' hardware: 'RTX 4090' options {}",
      "custom_model $MODEL custom_hardware $CARD options {}",
      "model: 'gpt-oss-120b' machine $RIG options { cpu_moe_layers: 30 }",
      "model: 'hf.co/unsloth/Qwen3-32B-GGUF:Q4_K_M' machine $RIG buyer {}",
      R"(model: 'qwen3-8b' options {}
         machine { host { memory_gib: 32 processor: 'Ryzen 5 5600X' } })",
      R"(model: 'Qwen/Qwen3-32B-AWQ' hardware: 'g5.12xlarge'
         options { traffic { requests_per_second: 0.2 } })",
      R"(model: 'qwen3-coder-30b-a3b-instruct' machine $NODE quant: 'BF16'
         options { concurrency: 16 traffic { requests_per_user: 5 }
                   parallel { attention_data: 2 tensor: 2 } })",
      R"(model: 'qwen3-32b' hardware: '2x RTX 3090 + 64GB RAM' explain: true
         options { speculation { draft_model: 'qwen3-0.6b' } })",
      R"(model: 'gemma3:12b' hardware: 'M4 Max + 128GB RAM'
         options { image_count: 2 } include_rule_of_thumb: true)",
      R"(model: 'Qwen3-14B-Q6_K.gguf' hardware: 'RTX 3060 12GB' file_gib: 11.3
         buyer { currency: 'EUR' max_cost: 2000 candidates $RIG })",
  });
  // Whole entries, whose layouts can then change.
  for (const char* name :
       {"gpt-oss-20b", "qwen3-next-80b-a3b-instruct", "deepseek-r1-0528"}) {
    v1::EvaluateRequest& request = requests.emplace_back();
    *request.mutable_custom_model() = catalog.contents().models(
        catalog.Find(EntryKind::kModel, name).value());
    request.set_hardware("8x b200-180gb");
    request.mutable_options()->mutable_traffic()->set_requests_per_second(1);
  }
  for (v1::EvaluateRequest& request : requests)
    request.set_view(v1::VIEW_BASIC);
  return requests;
}

std::vector<v1::EvaluateMatrixRequest> SampleMatrices() {
  return ParseSamples<v1::EvaluateMatrixRequest>({
      R"(models: 'qwen3-8b' custom_models $MODEL hardware: 'RTX 4090'
         custom_hardware $CARD quants: ['Q4_K_M', 'AWQ'] workloads: 'chat'
         device_counts: [1, 2] options {} filter {} include_display: true)",
      R"(models: ['qwen3:32b-q8_0', 'gpt-oss-120b'] machines: [$RIG, $NODE]
         hardware: ['g5.12xlarge', 'dual 3090'] workloads: 'coding' options {}
         best_per: [AXIS_HARDWARE, AXIS_MODEL] rank_by: RANK_BY_VALUE
         buyer { hourly: true } columns: ['machine_id', 'cost.per_hour'])",
      R"(models: 'qwen3-14b' hardware: ['l40s-48gb', 'p40'] machines $NODE
         quants: ['FP8', 'Q8_0'] workloads: 'chat' rank_by: RANK_BY_TTFT
         options { traffic { requests_per_second: 2 } speculation {} }
         columns: ['verdict', 'speed.ttft_ms', 'serving.saturated'])",
      R"(models: ['qwen3-8b', 'qwen3-32b'] quants: ['Q4_K_M', 'Q8_0']
         workloads: 'chat' basket {} offset: 2 limit: 4 explain: true
         filter { min_decode_tokens_per_second: 20 } buyer {})",
      R"(models: 'gpt-oss-20b' quants: 'MXFP4' workloads: 'rag' limit: 6
         pareto_only: true rank_by: RANK_BY_DECODE options {}
         buyer { whole_machine: true } filter { max_price_usd: 5000 })",
      R"(machines $RIG quants: 'Q4_K_M' workloads: 'chat' options {} limit: 8
         rank_by: RANK_BY_NONE shard_count: 3 shard_index: 1
         columns: ['model_id', 'fit', 'score', 'memory.required_gib'])",
      R"(models: 'qwen3-32b' hardware: 'RTX 3060 12GB' machines $RIG limit: 2
         quants: 'Q4_K_M' workloads: 'chat' include_recommendations: true)",
  });
}

std::vector<v1::PlanServingRequest> SamplePlans() {
  return ParseSamples<v1::PlanServingRequest>({
      R"(model: 'Qwen/Qwen3-32B-FP8' hardware: ['l40s-48gb', 'h100-sxm-80gb']
         workload: 'chat' options { traffic { requests_per_second: 20 } })",
      R"(model: 'qwen3-coder-30b-a3b-instruct' machines $NODE quants: 'BF16'
         hardware: 'g5.12xlarge' max_ttft_p95_ms: 9000 buyer { hourly: true }
         options { traffic { requests_per_second: 3 length_spread: 0.5 }
                   parallel {} })",
      R"(custom_model $MODEL machines $RIG hardware: 'RTX 4090' quants: 'Q4_K_M'
         runtimes: 'llama.cpp' workload: 'chat' min_decode_tokens_per_second: 10
         options { traffic { requests_per_second: 0.5 } } buyer {})",
      R"(model: 'qwen3-32b' hardware: 'h100-sxm-80gb' quants: 'FP8' limit: 1
         workload: 'chat' options { traffic { requests_per_second: 5 }
                                    speculation { draft_model: 'qwen3-0.6b' } })",
  });
}

}  // namespace fitmatrix
