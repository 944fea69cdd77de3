// Tells a fleet's rows of totals from its machines. Table drops a row that says
// only "Total"; these are the ones that also have a device, or other text.

#ifndef FITMATRIX_CATALOG_INTERNAL_FLEET_TOTALS_H_
#define FITMATRIX_CATALOG_INTERNAL_FLEET_TOTALS_H_

#include <array>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "catalog/base/table.h"

namespace fitmatrix {

class FleetTotals {
 public:
  // `table` and `currency`, that of its prices, must outlive it.
  FleetTotals(const Table& table, absl::string_view currency)
      : table_(table), currency_(currency) {}

  // Returns the label of `row` if it is a total. A label that could be a name,
  // such as "Total War" or "Rack A total", is one only if the row is no machine
  // or its count or price is the sum of those above. Call it on each row in
  // turn.
  std::optional<std::string> LabelOf(const Table::Row& row, bool is_machine);

 private:
  using Figures = std::array<double, 2>;  // The count and the price.

  const Table& table_;
  const absl::string_view currency_;
  Figures since_start_ = {};
  Figures since_total_ = {};
};

}  // namespace fitmatrix

#endif  // FITMATRIX_CATALOG_INTERNAL_FLEET_TOTALS_H_
