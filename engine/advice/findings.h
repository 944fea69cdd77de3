// Findings, and the phrases that several parts of a report share.

#ifndef FITMATRIX_ENGINE_ADVICE_FINDINGS_H_
#define FITMATRIX_ENGINE_ADVICE_FINDINGS_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/machine/machine.h"
#include "fitmatrix/v1/report.pb.h"

namespace fitmatrix {

using Findings = google::protobuf::RepeatedPtrField<v1::Finding>;

void AddFinding(absl::string_view code, std::string message,
                Findings* findings);

// "NVIDIA T4", "2 x NVIDIA T4".
std::string DevicesText(absl::string_view name, int32_t count);

// The machine's name, after `asked_count` if it is a bare device.
std::string MachineText(const Machine& machine, int32_t asked_count);

// What `fit` says of memory: "fits", "does not fit".
absl::string_view FitText(v1::Fit fit);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_FINDINGS_H_
