#include "engine/sweep/bad_names.h"

#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"
#include "catalog/base/text_file.h"

namespace fitmatrix {
namespace {

// The transports cut an error at 2,000 bytes.
constexpr size_t kMostExplainedBytes = 1000;
constexpr size_t kMostListedBytes = 800;

}  // namespace

void BadNames::Add(absl::string_view field, absl::string_view name,
                   const absl::Status& error) {
  if (explained_.empty()) {
    code_ = error.code();
    explained_ = std::string(error.message());
    return;
  }
  if (listed_.empty() &&
      explained_.size() + error.message().size() <= kMostExplainedBytes) {
    absl::StrAppend(&explained_, ". ", error.message());
    return;
  }
  const std::string item = absl::StrCat(listed_.empty() ? "" : ", ", field,
                                        name.empty() ? "" : " " + Quoted(name));
  full_ = full_ || listed_.size() + item.size() > kMostListedBytes;
  if (!full_) listed_ += item;
}

absl::Status BadNames::status() const {
  return {code_,
          absl::StrCat(explained_, listed_.empty() ? "" : ". Also at fault: ",
                       listed_, full_ ? ", and more" : "")};
}

}  // namespace fitmatrix
