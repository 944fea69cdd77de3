#include "engine/advice/report/limiting_factors.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"
#include "engine/advice/cell_changes.h"
#include "engine/advice/findings.h"
#include "engine/answer/verdict.h"

namespace fitmatrix {
namespace {

// A slower link is worth a mention.
constexpr PcieLink kModernLink = {.generation = 4, .lane_count = 16};

// Lists what holds back one setup, the gravest first.
class LimitingFactorWriter {
 public:
  LimitingFactorWriter(const EvaluatedCell& current, Findings* out)
      : current_(current), out_(out) {}

  void Write() {
    if (current_.evaluation.fit() == v1::FIT_UNSUPPORTED) {
      return Add("unsupported", ReasonText(current_.evaluation.reason()));
    }
    AddMemory();
    if (!current_.runs()) return;
    AddSpeculation();
    AddSpeed();
    AddModel();
    AddHardware();
    if (out_->empty()) {
      Add("none", "Nothing holds it back: it has the memory and the speed for ",
          "the ", current_.workload().name(), " workload.");
    }
  }

 private:
  template <typename... Parts>
  void Add(const char* code, const Parts&... parts) {
    AddFinding(code, absl::StrCat(parts...), out_);
  }

  void AddMemory() {
    const v1::Memory& memory = current_.memory();
    const v1::Options& options = current_.options();
    switch (current_.evaluation.fit()) {
      case v1::FIT_TOO_LARGE:
        return Add("too_large", ReasonText(current_.evaluation.reason()));
      case v1::FIT_TIGHT:
        return Add("tight_memory", "It fits only by using the ",
                   GibText(memory.headroom_gib()),
                   " that the runtime would keep free. Anything else on the "
                   "device may push it out.");
      case v1::FIT_OFFLOAD:
        if (memory.required_gib() - memory.offloaded_gib() >
                memory.available_gib() ||
            absl::c_any_of(current_.evaluation.devices(),
                           [](const v1::DeviceShare& device) {
                             return device.required_gib() >
                                    device.available_gib();
                           })) {
          Add("tight_memory", "Even with offload, it uses some of the ",
              GibText(memory.headroom_gib()),
              " that the runtime would keep free. Anything else on the device "
              "may push it out.");
        }
        if (options.cpu_moe_layers() > 0) {
          return Add("expert_offload", GibText(memory.offloaded_gib()),
                     " is in host memory, with the experts of ",
                     PluralText(options.cpu_moe_layers(), "layer"),
                     ". Decode depends on the host's memory, and prefill on "
                     "the PCIe link.");
        }
        return Add("layer_offload", GibText(memory.offloaded_gib()),
                   " of layers is in host memory, and every token waits for "
                   "the processor to work through them.");
      default:
        return;
    }
  }

  void AddSpeculation() {
    if (!current_.options().has_speculation()) return;
    Cell plain = current_.cell;
    plain.StopSpeculating();
    const double decode = current_.speed().decode_tokens_per_second();
    const double plain_decode =
        current_.estimator.Estimate(plain).decode_tokens_per_second;
    if (decode >= plain_decode) return;
    Add("speculation_slowdown", "Speculation slows decode from ",
        RateText(plain_decode), " to ", RateText(decode),
        ": drafting and checking cost more than the accepted tokens save.");
  }

  void AddSpeed() {
    const v1::Workload& workload = current_.workload();
    const double decode = current_.speed().decode_tokens_per_second();
    if (current_.evaluation.too_slow()) {
      Add("slow_decode", "At ", RateText(decode), ", decode is under the ",
          RateText(workload.usable_tokens_per_second()), " that the ",
          workload.name(), " workload needs to be usable.");
    }
    if (decode < workload.target_tokens_per_second()) AddBottleneck();
    const double ttft_ms = current_.speed().ttft_ms();
    if (const v1::Serving& serving = current_.evaluation.serving();
        serving.saturated()) {
      Add("saturated", "Requests arrive faster than the ",
          FigureText(serving.max_requests_per_second()),
          " a second that it completes.");
    } else if (ttft_ms > workload.target_ttft_ms()) {
      Add("slow_prefill", "The first token takes ", DurationText(ttft_ms),
          ", where ", DurationText(workload.target_ttft_ms()),
          " feels good: prompts are read at ",
          RateText(current_.speed().prefill_tokens_per_second()),
          current_.options().concurrency() > 1
              ? absl::StrCat(
                    ", shared by ",
                    PluralText(current_.options().concurrency(), "user"), ".")
              : ".");
    }
  }

  // Offload needs no line here: AddMemory() gave it one.
  void AddBottleneck() {
    const auto add = [&](const char* code, const auto&... cause) {
      Add(code, "Decode is short of the ",
          RateText(current_.workload().target_tokens_per_second()),
          " that feels good, mostly because ", cause...);
    };
    switch (current_.evaluation.bottleneck()) {
      case v1::BOTTLENECK_BANDWIDTH:
        return add("memory_bandwidth", "each token reads the weights through ",
                   BandwidthText(), " GB/s of memory.");
      case v1::BOTTLENECK_COMPUTE:
        return add("compute", "of the work to unpack and multiply weights.");
      case v1::BOTTLENECK_CONTEXT:
        return add("long_context", "each token attends over a long context.");
      case v1::BOTTLENECK_OVERHEAD:
        return add("layer_overhead", "of the fixed time that a layer takes.");
      case v1::BOTTLENECK_INTERCONNECT:
        return add("interconnect", "of traffic between the devices.");
      default:
        return;
    }
  }

  // "936", or for unlike devices "360 to 936".
  std::string BandwidthText() const {
    const auto [slowest, fastest] = std::ranges::minmax(
        current_.machine().groups |
        std::views::transform([](const LikeDevices& group) {
          return std::llround(group.device->entry->bandwidth_gb_per_second());
        }));
    return (slowest == fastest ? "" : CountText(slowest) + " to ") +
           CountText(fastest);
  }

  void AddModel() {
    const v1::Evaluation& evaluation = current_.evaluation;
    const v1::Workload& workload = current_.workload();
    if (const int32_t limit = current_.model().max_context_tokens();
        limit > 0 && limit < workload.context_tokens()) {
      Add("context_limit", "The model stops at ",
          CountText(current_.model().max_context_tokens()),
          " tokens of context, and the ", workload.name(), " workload wants ",
          CountText(workload.context_tokens()), ".");
    }
    for (const v1::CapabilityNeed& need : workload.needs()) {
      // An empty list means that nothing is known, not that all is lacking.
      if (!current_.model().capabilities().empty() &&
          !HasCapability(current_.model(), need.capability())) {
        Add("missing_capability", "The ", workload.name(),
            " workload favours a model that ", AbilityText(need.capability()),
            ", and this one is not known to.");
      }
    }
    if (HurtsQuality(current_.catalog(), current_.cell)) {
      Add("low_quality_quant", "At ", current_.quant().id(),
          " the model's answers are plainly worse than the original's.");
    }
    if (evaluation.kernel() == v1::KERNEL_FALLBACK) {
      Add("fallback_kernel", "This device does not compute in ",
          current_.quant().id(),
          ", so a kernel converts it first. That saves the memory, but prefill "
          "gains nothing.");
    }
  }

  static const char* AbilityText(v1::Capability capability) {
    switch (capability) {
      case v1::CAPABILITY_CODE:
        return "specialises in code";
      case v1::CAPABILITY_REASONING:
        return "thinks before it answers";
      case v1::CAPABILITY_VISION:
        return "reads images";
      case v1::CAPABILITY_TOOLS:
        return "calls tools";
      default:
        return "follows instructions";
    }
  }

  // Stages overlap on a prompt's micro-batches, but not on one token.
  void AddLayerSplit() {
    CustomEntries machines;
    const Cell one = WithDeviceCount(current_.estimator.catalog(),
                                     current_.cell, 1, machines);
    v1::Evaluation alone;
    current_.estimator.Evaluate(one, &alone);
    const auto against_one = [&](double (v1::Speed::*rate)() const) {
      return absl::StrCat(RateText((current_.speed().*rate)()), " against ",
                          RateText((alone.speed().*rate)()));
    };
    Add("layer_split",
        "The devices take turns on each token, so their bandwidths do not add "
        "up.",
        OnDevice(alone.fit())
            ? absl::StrCat(
                  " Decode is ",
                  against_one(&v1::Speed::decode_tokens_per_second), " on one ",
                  current_.hardware().name(), ", and prefill ",
                  against_one(&v1::Speed::prefill_tokens_per_second), ".")
            : "");
  }

  void AddHardware() {
    const Machine& machine = current_.machine();
    if (current_.evaluation.parallelism() == v1::PARALLELISM_LAYER_SPLIT)
      AddLayerSplit();
    if (!current_.HasDedicatedMemory()) {
      return Add("shared_memory",
                 "The system and other programs share this memory, so a busy "
                 "machine has less to give than the figures show.");
    }
    if (machine.pcie.bytes_per_second() >= kModernLink.bytes_per_second())
      return;
    const auto [generation, lanes] = machine.pcie;
    const bool crosses_link =
        current_.evaluation.fit() == v1::FIT_OFFLOAD ||
        (current_.evaluation.parallelism() == v1::PARALLELISM_TENSOR &&
         current_.options().device_count() > machine.links.fabric_device_count);
    // A narrow link of a new generation is too common to flag where it is idle.
    if (!crosses_link && generation > 3) return;
    Add("slow_pcie", machine.mixed ? "The slowest device's PCIe " : "Its PCIe ",
        generation, ".0 x", lanes, " link ",
        crosses_link ? "slows prefill, which sends data across it."
                     : "costs little here, but would slow offload or tensor "
                       "parallelism.");
  }

  const EvaluatedCell& current_;
  Findings* out_;
};

}  // namespace

void WriteLimitingFactors(const EvaluatedCell& current,
                          v1::EvaluateResponse* report) {
  LimitingFactorWriter(current, report->mutable_limits()).Write();
}

}  // namespace fitmatrix
