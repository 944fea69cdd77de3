// Figures as the report's sentences give them, so that one figure reads the
// same wherever it appears.

#ifndef FITMATRIX_ENGINE_ADVICE_FINDINGS_H_
#define FITMATRIX_ENGINE_ADVICE_FINDINGS_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "catalog/base/format.h"
#include "engine/answer/verdict.h"
#include "fitmatrix/v1/report.pb.h"

namespace fitmatrix {

using Findings = google::protobuf::RepeatedPtrField<v1::Finding>;

void AddFinding(absl::string_view code, std::string message,
                Findings* findings);

// "NVIDIA T4", "2 x NVIDIA T4".
std::string DevicesText(absl::string_view name, int32_t count);

// What `fit` says of memory: "fits", "does not fit".
absl::string_view FitText(v1::Fit fit);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_FINDINGS_H_
