// Figures and enum values as people read them.

#ifndef FITMATRIX_SERVER_CLI_REPORT_WORDING_H_
#define FITMATRIX_SERVER_CLI_REPORT_WORDING_H_

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/base/enum_word.h"
#include "catalog/base/format.h"
#include "fitmatrix/v1/evaluation.pb.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "fitmatrix/v1/model.pb.h"
#include "server/cli/terminal/page.h"

namespace fitmatrix {

// "8.0B", or for a mixture of experts "31B, 3.3B active".
std::string ModelSizeInWords(const v1::Model& model);
std::string CapabilitiesInWords(const v1::Model& model);

// "2× rtx-3090 + t4-16gb".
std::string DevicesInWords(const v1::Machine& machine);
// "region=eu; sku=7", in the order of the keys.
std::string LabelsInWords(
    const google::protobuf::Map<std::string, std::string>& labels);

// Joins the `parts` that are not empty with middle dots.
std::string Dotted(std::vector<std::string> parts);

// The parts of an evaluation, for a table. What it lacks is empty.
Phrase VerdictPhrase(v1::Fit fit, v1::Verdict verdict);  // fits, too slow
inline Phrase VerdictPhrase(const v1::Evaluation& evaluation) {
  return VerdictPhrase(evaluation.fit(), evaluation.verdict());
}
Phrase ScorePhrase(const v1::Evaluation& evaluation);           // 87 S
std::string HardwareInWords(const v1::Evaluation& evaluation);  // 2× rtx-3090
std::string RequiredGibInWords(const v1::Evaluation& evaluation);
// Empty unless it needs much of a host beside its devices.
std::string HostGibInWords(const v1::Evaluation& evaluation);
std::string DecodeInWords(const v1::Speed& speed);       // 128
std::string DecodeRangeInWords(const v1::Speed& speed);  // 110–150
std::string TtftInWords(const v1::Speed& speed);
std::string ParallelPlanInWords(const v1::Evaluation& evaluation);  // TP4 PP2
std::string CaveatsInWords(const v1::Evaluation& evaluation);

// A matrix row's recommendations, each list on one line.
std::string MoreModelsInWords(const v1::Row& row);
std::string UpgradesInWords(const v1::Row& row);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_REPORT_WORDING_H_
