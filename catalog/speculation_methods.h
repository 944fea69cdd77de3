// The values of v1::Speculation.method, which a runtime's entry names too.

#ifndef FITMATRIX_CATALOG_SPECULATION_METHODS_H_
#define FITMATRIX_CATALOG_SPECULATION_METHODS_H_

#include <array>

#include "absl/strings/string_view.h"

namespace fitmatrix {

// The first needs no draft model, and the second does.
inline constexpr std::array<absl::string_view, 2> kSpeculationMethods = {
    "mtp", "draft"};

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_SPECULATION_METHODS_H_
