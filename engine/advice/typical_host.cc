#include "engine/advice/typical_host.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "catalog/base/format.h"

namespace fitmatrix {

std::string LargerHostText(const PreparedCatalog& catalog, double needed_gib) {
  const v1::Market& market = catalog.contents().market();
  for (int step = catalog.prices().MemoryStepFor(needed_gib);
       step < market.host_memory_sizes_gib_size(); ++step) {
    const double gib = market.host_memory_sizes_gib(step);
    if (gib > market.typical_host_memory_gib())
      return absl::StrCat(gib, " GiB");
  }
  return "more than " + GibText(needed_gib);
}

}  // namespace fitmatrix
