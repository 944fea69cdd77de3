#include "engine/runtime/select.h"

#include "absl/types/span.h"
#include "catalog/index_of_id.h"
#include "engine/runtime/stack_limits.h"

namespace fitmatrix {
namespace {

// Its kernel is unspecified if `runtime` has none for `quant`.
RuntimeChoice WithKernel(const RuntimeRules& rules,
                         const DeviceRuntime& runtime, int quant) {
  RuntimeChoice choice = {.runtime = &runtime, .kernel = v1::KERNEL_NATIVE};
  const int support = rules.quants[runtime.stack.engine][quant].support;
  if (support == kNoIndex) return choice;
  choice.kernel = runtime.kernels[support];
  const double speedup =
      rules.SupportOf(runtime.stack.engine, quant).native_speedup();
  if (choice.kernel == v1::KERNEL_NATIVE && speedup > 0)
    choice.matrix_speedup = speedup;
  return choice;
}

RuntimeChoice TryRuntime(const RuntimeRules& rules,
                         const DeviceRuntime& runtime, int quant,
                         const RuntimeNeeds& needs) {
  const auto refuse = [&](v1::ReasonCode code) {
    return RuntimeChoice{.refusal = code, .nearest = &runtime};
  };
  const RuntimeChoice choice = WithKernel(rules, runtime, quant);
  if (choice.kernel == v1::KERNEL_UNSPECIFIED)
    return refuse(v1::REASON_CODE_QUANT_HARDWARE);
  if (!runtime.cache_types[needs.cache_type]) {
    return refuse(v1::REASON_CODE_CACHE_TYPE);
  }
  if (needs.places_by_hand &&
      !StackLimits(rules.catalog, runtime.stack).offloads_layers()) {
    return refuse(v1::REASON_CODE_PLACEMENT);
  }
  return choice;
}

}  // namespace

RuntimeChoice SelectRuntime(const RuntimeRules& rules,
                            const PreparedMachine& machine, int quant,
                            const RuntimeNeeds& needs) {
  const absl::Span<const int> runtimes =
      needs.runtime.has_value()
          ? absl::MakeConstSpan(&*needs.runtime, 1)
          : absl::MakeConstSpan(rules.default_runtimes[quant]);
  RuntimeChoice refused = {.refusal = v1::REASON_CODE_QUANT_RUNTIME};
  for (const int runtime : runtimes) {
    for (const int engine : rules.engines[runtime]) {
      if (!rules.quants[engine][quant].loads) continue;
      if (refused.nearest == nullptr) {
        refused.refusal = v1::REASON_CODE_RUNTIME_HARDWARE;
      }
      for (const DeviceRuntime& each : machine.runtimes()) {
        if (each.stack.runtime != runtime || each.stack.engine != engine ||
            needs.backend.value_or(each.backend) != each.backend) {
          continue;
        }
        const RuntimeChoice choice = TryRuntime(rules, each, quant, needs);
        if (choice.runtime != nullptr) return choice;
        if (refused.nearest == nullptr) refused = choice;
      }
    }
  }
  return refused;
}

RuntimeChoice PreferredRuntime(const RuntimeRules& rules,
                               const PreparedMachine& machine, int quant,
                               const RuntimeNeeds& needs,
                               const RuntimeChoice& usual) {
  if (needs.runtime.has_value() || !(needs.several_users || needs.has_traffic))
    return {};
  for (const DeviceRuntime& each : machine.runtimes()) {
    const bool wanted =
        each.preferred ||
        (needs.has_traffic &&
         !rules.catalog.runtimes(each.stack.runtime).preferred_on().empty());
    if (!wanted || !rules.quants[each.stack.engine][quant].loads ||
        needs.backend.value_or(each.backend) != each.backend)
      continue;
    if (&each == usual.runtime) break;
    const RuntimeChoice choice = TryRuntime(rules, each, quant, needs);
    if (choice.runtime != nullptr) return choice;
  }
  return {};
}

RuntimeChoice ChoiceOnDevice(const RuntimeRules& rules,
                             const RuntimeChoice& choice,
                             const PreparedHardware& device, int quant) {
  return WithKernel(rules, *device.Counterpart(*choice.runtime), quant);
}

const DeviceRuntime* FrontEndFor(const RuntimeRules& rules,
                                 const PreparedMachine& machine,
                                 const DeviceRuntime& engine, int cache_type) {
  for (const DeviceRuntime& other : machine.runtimes()) {
    if (other.stack.engine == engine.stack.engine &&
        other.backend == engine.backend &&
        rules.catalog.runtimes(other.stack.runtime).default_front_end() &&
        other.cache_types[cache_type]) {
      return &other;
    }
  }
  return nullptr;
}

}  // namespace fitmatrix
