#include "server/cli/export/summary_notes.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"

namespace fitmatrix {

std::vector<std::string> SummaryNotes(const v1::EvaluateMatrixRequest& request,
                                      const v1::MatrixSummary& summary) {
  std::vector<std::string> notes;
  if (request.explain()) {
    notes.push_back(absl::StrCat(PluralText(summary.matched_count(), "row"),
                                 " matched, with no limit or offset."));
  }
  const std::map<std::string, int64_t> dropped(summary.dropped_counts().begin(),
                                               summary.dropped_counts().end());
  for (const auto& [field, count] : dropped) {
    notes.push_back(
        absl::StrCat("--", field, " drops ", PluralText(count, "cell"), "."));
  }
  for (const v1::Finding& note : summary.notes())
    notes.push_back(note.message());
  return notes;
}

}  // namespace fitmatrix
