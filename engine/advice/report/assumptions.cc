#include "engine/advice/report/assumptions.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/format.h"
#include "catalog/base/units.h"
#include "catalog/index_of_id.h"
#include "engine/advice/findings.h"
#include "engine/estimate/uncertainty.h"

namespace fitmatrix {
namespace {

void ExplainBasis(const EvaluatedCell& current, Findings* out) {
  const auto add = [&](const char* code, const char* basis) {
    const v1::Speed& speed = current.speed();
    AddFinding(
        code,
        absl::StrCat(basis, " Four in five measurements of decode should fall ",
                     "between ", RateText(speed.decode_low_tokens_per_second()),
                     " and ", RateText(speed.decode_high_tokens_per_second()),
                     "."),
        out);
  };
  switch (current.evaluation.basis()) {
    case v1::BASIS_MEASURED_DEVICE:
      return add("basis_measured_device",
                 "Speeds are estimates, calibrated on measurements that "
                 "include this device.");
    case v1::BASIS_SIMILAR_DEVICES:
      return add("basis_similar_devices",
                 "Speeds are estimates, calibrated on other devices of this "
                 "generation.");
    case v1::BASIS_EXTRAPOLATED:
      return add(
          "basis_extrapolated",
          SpansNodes(current.cell)
              ? "Speeds are extrapolated: nothing was measured across several "
                "nodes."
          : current.options().has_traffic()
              ? "Speeds are extrapolated."
              : "Speeds are extrapolated: few devices of this generation, or "
                "none, were measured with this runtime.");
    case v1::BASIS_ROUGH:
      return add("basis_rough",
                 "The figures are rough, because the model, its drafter or the "
                 "device is known only in outline.");
    default:
      return;
  }
}

std::string UnmeasuredServingText(const EvaluatedCell& current) {
  const v1::ParallelPlan& plan = current.evaluation.parallel();
  if (current.options().has_speculation()) return "speculation";
  if (plan.pipeline() > 1) return "a pipeline";
  if (plan.attention_data() > 1) return "attention-data parallelism";
  return absl::StrCat(current.RuntimeName(), " on this generation of device");
}

void ExplainCaveat(const EvaluatedCell& current, int caveat, Findings* out) {
  const v1::Options& options = current.options();
  const auto add = [&](const char* code, const auto&... parts) {
    AddFinding(code, absl::StrCat(parts...), out);
  };
  switch (caveat) {
    case v1::CAVEAT_CONTEXT_CAPPED:
      return add("context_capped", "The workload's context is past the ",
                 "model's limit, so it is judged at ",
                 CountText(options.context_tokens()),
                 " tokens, with a lower score.");
    case v1::CAVEAT_TOKENS_SHRUNK:
      return add("tokens_shrunk",
                 "The workload's typical request was shrunk to fit ",
                 CountText(options.context_tokens()), " tokens of context.");
    case v1::CAVEAT_LAYOUT_ASSUMED:
      return add("layout_assumed",
                 "The model's layout is not known, so a typical one for its "
                 "size was assumed. Its real cache may be several times larger "
                 "or smaller; give its config.json or GGUF file to find out.");
    case v1::CAVEAT_COMPUTE_ASSUMED:
      return add("compute_assumed",
                 "The device's architecture or compute rates were assumed, "
                 "which affects prefill most.");
    case v1::CAVEAT_QUALITY_ESTIMATED:
      return add("quality_estimated",
                 "No public scores are known for the model, so its quality was "
                 "estimated from its size and date.");
    case v1::CAVEAT_CONTEXT_LIMIT_UNKNOWN:
      return add("context_limit_unknown",
                 "The model's context limit is not known, so the safe context "
                 "reflects memory alone and may be more than it supports.");
    case v1::CAVEAT_SEVERAL_NODES:
      return add("several_nodes", "A node holds ",
                 current.machine().links.devices_per_node,
                 " of these devices, so they span several. The network between "
                 "them is assumed to carry ",
                 current.machine().links.network_bytes_per_second / kGiga,
                 " GB/s for each device, with no more delay than PCIe.");
    case v1::CAVEAT_SERVING_UNMEASURED:
      return add("serving_unmeasured",
                 "Few runs under traffic, or none, were measured with ",
                 UnmeasuredServingText(current),
                 ". Benchmark it before you rely on these figures.");
    case v1::CAVEAT_EXPERT_PARALLEL_RAISED:
      return add("expert_parallel_raised",
                 "Slices of the experts would not be whole blocks of this "
                 "quant, so parallel.expert is ",
                 current.evaluation.parallel().expert(), ", and not as asked.");
    case v1::CAVEAT_ACCEPTANCE_ASSUMED:
      return add(
          "acceptance_assumed", "A typical ",
          std::lround(100 * options.speculation().acceptance_rate()), "% of ",
          PluralText(options.speculation().draft_tokens(), "drafted token"),
          " is taken to be accepted. Code drafts better than prose; state "
          "speculation.acceptance_rate if you know yours.");
    case v1::CAVEAT_MTP_ASSUMED:
      return add(
          "mtp_assumed",
          "The model is not known to have multi-token prediction layers. The "
          "figures hold only if you have a drafter of about one layer for it.");
    case v1::CAVEAT_VISION_ASSUMED:
      return add("vision_assumed",
                 "The size of the model's vision tower is not known, so a "
                 "typical one was assumed.");
    case v1::CAVEAT_PRICE_OUTDATED:
      return add("price_outdated",
                 "No current price is known. The one given is an old one, and "
                 "may be far from what sellers ask today.");
    case v1::CAVEAT_HOST_ASSUMED:
      if (!current.HasDedicatedMemory()) {
        return add("host_assumed", "The host's memory is assumed to move ",
                   options.host_bandwidth_gb_per_second(),
                   " GB/s, which sets the pace of decode.");
      }
      return add("host_assumed", "Offload assumes a host with ",
                 GibText(options.host_memory_gib()), " of memory to spare, at ",
                 options.host_bandwidth_gb_per_second(), " GB/s.");
    case v1::CAVEAT_USABLE_MEMORY_ASSUMED:
      return add("usable_memory_assumed",
                 "No reading of this device's usable memory is known, so it "
                 "was worked out from the marketed size.");
    case v1::CAVEAT_CONTEXT_RAISED:
      return add("context_raised", "The workload's context was raised to ",
                 CountText(options.context_tokens()),
                 " tokens to hold the request.");
    default:
      return;
  }
}

void ExplainVision(const EvaluatedCell& current, Findings* out) {
  if (current.cell.model->vision_parameter_count == 0 ||
      !current.evaluation.has_memory())
    return;
  const v1::Options& options = current.options();
  const double tower_gib = current.memory().vision_gib();
  if (options.image_count() > 0) {
    AddFinding(
        "images",
        absl::StrCat(
            "Each image is taken to be ", CountText(options.image_tokens()),
            " tokens of the prompt. The weights include a vision tower of ",
            GibText(tower_gib), ", but not its working memory."),
        out);
  } else if (tower_gib > 0) {
    AddFinding(
        "vision_loaded",
        absl::StrCat(current.RuntimeName(), " loads the vision tower, of ",
                     GibText(tower_gib), ", even without images."),
        out);
  } else {
    AddFinding("text_only",
               "Memory is for text alone. With image_count, a vision tower is "
               "loaded too.",
               out);
  }
}

void ExplainRequestDefaults(const EvaluatedCell& current, Findings* out) {
  const v1::Options& asked = current.cell.options;
  const v1::Options& options = current.options();
  std::vector<std::string> sizes;
  const auto add = [&](bool given, int32_t tokens, const char* what) {
    if (!given) sizes.push_back(absl::StrCat(CountText(tokens), what));
  };
  add(asked.context_tokens() > 0, options.context_tokens(), " of context");
  add(asked.has_cached_tokens(), options.cached_tokens(), " already cached");
  add(asked.prompt_tokens() > 0, options.prompt_tokens(), " of prompt");
  add(asked.output_tokens() > 0, options.output_tokens(), " of output");
  if (sizes.empty()) return;
  AddFinding("default_tokens",
             absl::StrCat("Token counts follow the ", current.workload().name(),
                          " workload: ", absl::StrJoin(sizes, ", "), "."),
             out);
}

void ExplainSetupDefaults(const EvaluatedCell& current, Findings* out) {
  const Cell& asked = current.cell;
  const Cell usual;
  const v1::Options& options = current.options();
  const auto add = [&](bool applies, const char* code, const auto&... parts) {
    if (applies) AddFinding(code, absl::StrCat(parts...), out);
  };
  add(!asked.runtime && !options.runtime().empty(), "default_runtime",
      "The runtime is ", current.RuntimeName(),
      ", the usual one for this setup.");
  add(!asked.backend && !options.backend().empty(), "default_backend",
      "The backend is ", options.backend(), ", the usual one for this device.");
  if (current.evaluation.fit() == v1::FIT_UNSUPPORTED) return;
  add(asked.cache_type == usual.cache_type, "default_cache", "The KV cache is ",
      options.kv_cache_type(), ", with flash attention ",
      options.flash_attention() ? "on." : "off.");
  add(asked.options.micro_batch_tokens() == 0, "default_micro_batch",
      "A prompt is computed ", CountText(options.micro_batch_tokens()),
      " tokens at a time.");
  add(current.runs() && !current.HasDefaultMicroBatch() &&
          (asked.options.micro_batch_tokens() > 0 || !options.has_traffic()),
      "unusual_micro_batch",
      "Few measurements use a micro-batch other than the default, so its "
      "effect on prefill is less sure.");
  add(asked.options.concurrency() == usual.options.concurrency() &&
          options.traffic().requests_per_second() == 0,
      "default_concurrency", "It serves one user at a time.");
  add(current.evaluation.has_serving(), "running_requests", "At most ",
      PluralText(current.SlotCount(), "request"),
      " can run at once; others queue.");
  add(options.has_traffic() && options.traffic().length_spread() == 0,
      "default_length_spread",
      "All requests are equally long, and share no cached prefix.");
  add(options.memory_utilization() > 0 &&
          !current.FindEngine()->rules().has_server(),
      "memory_utilization_ignored", current.RuntimeName(),
      " takes no memory_utilization, so that is ignored.");
  add(options.device_count() > 1 && !asked.options.has_parallel() &&
          current.evaluation.parallel().expert() > 1,
      "default_parallel",
      "Each device holds whole experts, since slices would not be whole blocks "
      "of this quant.");
  add(asked.options.reserved_memory_gib() == 0 && current.HasDedicatedMemory(),
      "default_reserved_memory",
      "Nothing else uses the device. A desktop on it takes about 0.7 GiB.");
  add(current.evaluation.fit() == v1::FIT_OFFLOAD && !asked.placed_by_hand(),
      "default_placement",
      "The placement moves the least that keeps the headroom free, or as much "
      "as the host holds.");
  add(current.runs() && asked.options.mode() == usual.options.mode(),
      "default_mode", "The score is weighed for general local use.");
  add(current.runs(), "cold_start_uncalibrated",
      "Loading assumes a fast disk, and its time is not calibrated.");
}

void ExplainMachine(const EvaluatedCell& current, Findings* out) {
  const Machine& machine = current.machine();
  if (machine.spare_host_gib.has_value() && current.HasDedicatedMemory() &&
      !OnDevice(current.evaluation.fit())) {
    const double installed_gib = machine.entry->host().memory_gib();
    AddFinding("system_share",
               absl::StrCat("The system is assumed to take ",
                            GibText(installed_gib - *machine.spare_host_gib),
                            " of the host's ", installed_gib, "."),
               out);
  }
  if (machine.mixed && current.runs()) {
    AddFinding("unlike_devices",
               "Each device is taken to do a share of the work in proportion "
               "to its memory.",
               out);
  }
}

void ExplainCost(const EvaluatedCell& current, Findings* out) {
  const v1::Cost& cost = current.evaluation.cost();
  const v1::Market& market = current.catalog().market();
  if (const int host = IndexOfId(market.hosts(), cost.host_class());
      host != kNoIndex) {
    AddFinding("host_priced",
               absl::StrCat("The total cost counts ", DollarsText(cost.host()),
                            " for the computer, a rough price: ",
                            market.hosts(host).name(), ", with ",
                            cost.host_memory_gib(),
                            " GiB. It is the cheapest with the slots, memory "
                            "and bandwidth that the estimate relies on."),
               out);
  }
  if (!PaysDollars(current.buyer()) && cost.devices() == 0 && !cost.rented()) {
    AddFinding("not_converted",
               absl::StrCat("This hardware has no price in ", cost.currency(),
                            ": the catalog's are in USD, and nothing is "
                            "converted."),
               out);
  }
  if (cost.per_hour() == 0 || cost.rented()) return;
  const v1::Buyer& buyer = current.buyer();
  AddFinding(
      "ownership",
      absl::StrCat(
          "The cost an hour spreads the total over ",
          KnownOr(buyer.ownership_months(), market.ownership_months()),
          " months of constant use",
          cost.power_per_hour() == 0
              ? ", and leaves out power."
              : absl::StrCat(", with the devices' rated power at ",
                             buyer.has_price_per_kwh() ? buyer.price_per_kwh()
                                                       : market.usd_per_kwh(),
                             " ", cost.currency(), " a kWh.")),
      out);
}

}  // namespace

void WriteAssumptions(const EvaluatedCell& current,
                      v1::EvaluateResponse* report) {
  Findings* out = report->mutable_assumptions();
  ExplainBasis(current, out);
  for (const int caveat : current.evaluation.caveats()) {
    ExplainCaveat(current, caveat, out);
  }
  ExplainVision(current, out);
  ExplainRequestDefaults(current, out);
  ExplainSetupDefaults(current, out);
  ExplainMachine(current, out);
  ExplainCost(current, out);
}

}  // namespace fitmatrix
