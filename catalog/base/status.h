// Errors that say where the fault is, and early returns for absl::Status, which
// Debian's Abseil does not ship.

#ifndef FITMATRIX_CATALOG_BASE_STATUS_H_
#define FITMATRIX_CATALOG_BASE_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace fitmatrix {

// Returns the INVALID_ARGUMENT error "`field`: `cause`".
inline absl::Status BadField(absl::string_view field, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(field, ": ", cause));
}

// Returns `status` with "`field`: " before its message, unless it is OK. A
// flag, a file or an entry may stand for the field.
inline absl::Status InField(absl::string_view field,
                            const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(field, ": ", status.message())};
}

// The same for an error that starts with a path within `field`, which gives
// "`field`.path: ...".
inline absl::Status Within(absl::string_view field,
                           const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(field, ".", status.message())};
}

}  // namespace fitmatrix

// Returns the absl::Status `expression` from the caller unless it is OK.
#define RETURN_IF_ERROR(expression)                      \
  do {                                                   \
    absl::Status fitmatrix_status = (expression);        \
    if (!fitmatrix_status.ok()) return fitmatrix_status; \
  } while (false)

// Moves the value of the absl::StatusOr `expression` into `target`, which may
// be a declaration, or returns its error from the caller.
#define ASSIGN_OR_RETURN(target, expression)                            \
  FITMATRIX_ASSIGN_OR_RETURN(FITMATRIX_JOIN(result_, __LINE__), target, \
                             expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define FITMATRIX_ASSIGN_OR_RETURN(result, target, expression) \
  auto result = (expression);                                  \
  if (!result.ok()) return std::move(result).status();         \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define FITMATRIX_JOIN(a, b) FITMATRIX_JOIN_EXPANDED(a, b)
#define FITMATRIX_JOIN_EXPANDED(a, b) a##b

#endif  // FITMATRIX_CATALOG_BASE_STATUS_H_
