// Checks of one entry's id, and of its references to others.

#ifndef FITMATRIX_CATALOG_INTERNAL_REFERENCES_H_
#define FITMATRIX_CATALOG_INTERNAL_REFERENCES_H_

#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/internal/entry_names.h"
#include "fitmatrix/v1/calibration.pb.h"

namespace fitmatrix {

template <typename Entry>
absl::string_view EntryId(const Entry& entry) {
  return entry.id();
}
inline absl::string_view EntryId(const v1::SpeedConstant& constant) {
  return constant.name();
}
inline absl::string_view EntryId(const std::string& id) { return id; }

// Returns the one of `entries` that has `id`, or null.
template <typename Entries>
const typename Entries::value_type* EntryWithId(const Entries& entries,
                                                absl::string_view id) {
  for (const auto& entry : entries) {
    if (EntryId(entry) == id) return &entry;
  }
  return nullptr;
}

// Checks that `id`, the value of the field at `path`, is one of `entries`.
template <typename Entries>
absl::Status CheckReference(absl::string_view path, absl::string_view id,
                            const Entries& entries) {
  if (EntryWithId(entries, id) != nullptr) return absl::OkStatus();
  std::string known;
  for (const auto& entry : entries) {
    absl::StrAppend(&known, known.empty() ? "" : ", ", EntryId(entry));
  }
  return BadField(path, absl::StrCat(Quoted(id), " is not one of ", known));
}

// For checking a protobuf map, whose own order, and so whose first fault, would
// differ from run to run.
template <typename Map>
std::map<std::string, typename Map::mapped_type> InKeyOrder(const Map& map) {
  return {map.begin(), map.end()};
}

inline absl::Status CheckSlug(absl::string_view id) {
  if (IsSlug(id)) return absl::OkStatus();
  return BadField("id",
                  absl::StrCat(Quoted(id), " must be at most ", kMaxIdBytes,
                               " lower-case letters, digits, '.' and '-',"
                               " such as ",
                               IdFromName(id)));
}

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_INTERNAL_REFERENCES_H_
