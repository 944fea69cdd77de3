#include "engine/runtime/stack_limits.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"

namespace fitmatrix {
namespace {

// A limit of 0 is none.
int32_t Stricter(int32_t a, int32_t b) {
  constexpr int32_t kUnlimited = std::numeric_limits<int32_t>::max();
  return std::min(a > 0 ? a : kUnlimited, b > 0 ? b : kUnlimited);
}

bool ListsType(const google::protobuf::RepeatedPtrField<std::string>& list,
               absl::string_view type) {
  // Comparing sizes first spares a sweep nearly every call.
  return !type.empty() && absl::c_any_of(list, [&](absl::string_view listed) {
    return listed.size() == type.size() && absl::EqualsIgnoreCase(listed, type);
  });
}

}  // namespace

int32_t StackLimits::max_concurrency() const {
  return Stricter(runtime_.max_concurrency(), engine_.max_concurrency());
}

int32_t StackLimits::max_device_count() const {
  return Stricter(runtime_.max_device_count(), engine_.max_device_count());
}

absl::string_view StackLimits::WhyNot(absl::string_view model_type) const {
  if (model_type.empty()) return "";
  for (const v1::ModelExclusion* exclusion : stack_.exclusions) {
    if (ListsType(exclusion->model_types(), model_type)) {
      return exclusion->reason();
    }
  }
  for (const v1::Runtime* each : {&runtime_, &engine_}) {
    if (!each->model_types().empty() &&
        !ListsType(each->model_types(), model_type)) {
      return "supports only some other architectures";
    }
  }
  return "";
}

const v1::ModelRule& StackLimits::RuleFor(const v1::Model& model) const {
  for (const v1::Runtime* each : {&runtime_, &engine_}) {
    for (const v1::ModelRule& rule : each->model_rules()) {
      if (ListsType(rule.model_types(), model.model_type()) ||
          ListsType(rule.gguf_architectures(),
                    model.weights_file().architecture())) {
        return rule;
      }
    }
  }
  return v1::ModelRule::default_instance();
}

}  // namespace fitmatrix
