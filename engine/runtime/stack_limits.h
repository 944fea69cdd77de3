// What a runtime and its engine can do between them: the stricter of the two.

#ifndef FITMATRIX_ENGINE_RUNTIME_STACK_LIMITS_H_
#define FITMATRIX_ENGINE_RUNTIME_STACK_LIMITS_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/runtime/support.h"
#include "fitmatrix/v1/catalog_file.pb.h"

namespace fitmatrix {

// A view: the constructor's arguments must outlive it.
class StackLimits {
 public:
  StackLimits(const v1::CatalogFile& catalog, const RuntimeStack& stack)
      : runtime_(catalog.runtimes(stack.runtime)),
        engine_(catalog.runtimes(stack.engine)),
        stack_(stack) {}

  bool offloads_layers() const {
    return runtime_.offloads_layers() &&
           (engine_.offloads_layers() || loads_gguf());
  }
  bool offloads_experts() const {
    return offloads_layers() && runtime_.offloads_experts() &&
           (engine_.offloads_experts() || loads_gguf());
  }

  // The largest int32_t where there is no limit.
  int32_t max_concurrency() const;
  int32_t max_device_count() const;

  // Whether WhyNot() can say anything, which for most stacks it cannot.
  bool excludes_models() const {
    return !stack_.exclusions.empty() || !runtime_.model_types().empty() ||
           !engine_.model_types().empty();
  }

  // Returns why it does not run models of `model_type`, to finish the sentence
  // "It ...". Empty if it does, or if the type is not known.
  absl::string_view WhyNot(absl::string_view model_type) const;

  // Returns what it insists on for `model`, which is mostly an empty rule.
  const v1::ModelRule& RuleFor(const v1::Model& model) const;

 private:
  // Such an engine has the means to offload, which a front end may offer even
  // where the engine's own entry does not.
  bool loads_gguf() const {
    return engine_.rules().format() == v1::WEIGHT_FORMAT_GGUF;
  }

  const v1::Runtime& runtime_;
  const v1::Runtime& engine_;
  const RuntimeStack& stack_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_RUNTIME_STACK_LIMITS_H_
