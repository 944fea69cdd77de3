// The computer that advice assumes where a request states none. An estimate
// assumes a larger one, so that it can answer for any quant that is asked for.

#ifndef FITMATRIX_ENGINE_ADVICE_TYPICAL_HOST_H_
#define FITMATRIX_ENGINE_ADVICE_TYPICAL_HOST_H_

#include <string>

#include "engine/estimate/figures.h"
#include "engine/request/cell.h"
#include "engine/request/prepared_catalog.h"

namespace fitmatrix {

// Whether the run offloads more than a typical computer holds, though nobody
// said that this one is larger.
inline bool NeedsUnstatedHost(const v1::CatalogFile& catalog, const Cell& cell,
                              const Figures& figures) {
  return figures.fit == v1::FIT_OFFLOAD && !StatesHostMemory(cell) &&
         figures.host_gib > catalog.market().typical_spare_host_gib();
}

// The smallest memory on sale that is more than a typical computer's and has
// `needed_gib` to spare, as in "64 GiB".
std::string LargerHostText(const PreparedCatalog& catalog, double needed_gib);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_TYPICAL_HOST_H_
