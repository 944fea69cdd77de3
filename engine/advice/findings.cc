#include "engine/advice/findings.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace fitmatrix {

void AddFinding(absl::string_view code, std::string message,
                Findings* findings) {
  v1::Finding* finding = findings->Add();
  finding->set_code(std::string(code));
  finding->set_message(std::move(message));
}

std::string DevicesText(absl::string_view name, int32_t count) {
  return count == 1 ? std::string(name) : absl::StrCat(count, " x ", name);
}

std::string MachineText(const Machine& machine, int32_t asked_count) {
  return DevicesText(machine.name(), machine.is_bare() ? asked_count : 1);
}

absl::string_view FitText(v1::Fit fit) {
  switch (fit) {
    case v1::FIT_RUNS_WELL:
      return "fits";
    case v1::FIT_TIGHT:
      return "only just fits";
    case v1::FIT_OFFLOAD:
      return "needs offload";
    case v1::FIT_TOO_LARGE:
      return "does not fit";
    default:
      return "is not supported";
  }
}

}  // namespace fitmatrix
