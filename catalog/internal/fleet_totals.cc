#include "catalog/internal/fleet_totals.h"

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

#include "catalog/base/typed_value.h"
#include "catalog/internal/fleet_columns.h"
#include "catalog/internal/pattern.h"

namespace fitmatrix {

std::optional<std::string> FleetTotals::LabelOf(const Table::Row& row,
                                                bool is_machine) {
  static const RE2& plain_label =
      NewPattern(R"((?:grand )?totals?(?: *[:(].*| (?:for|of) .*)?|sum:?|)"
                 R"((?:.* )?sub[- ]?totals?(?:[ :(].*)?)");
  static const RE2& possible_label = NewPattern(R"(totals? .*|.* totals?:?)");
  const auto figure = [&](FleetColumn column, Unit unit) {
    return table_.Number(row, column, unit, currency_)
        .value_or(std::nullopt)
        .value_or(0);
  };
  const Figures figures = {figure(CountColumnOf(table_), Unit::kCount),
                           figure(kFleetPrice, Unit::kPrice)};
  bool adds_up = false;
  for (size_t i = 0; i < figures.size(); ++i) {
    adds_up |= figures[i] > 0 && (std::abs(figures[i] - since_start_[i]) < 1 ||
                                  std::abs(figures[i] - since_total_[i]) < 1);
  }

  std::optional<std::string> label;
  const bool unlike_machine = adds_up || !is_machine;
  for (const FleetColumn column :
       {kFleetName, kFleetHost, kFleetId, kFleetDevice}) {
    const std::string& cell = row.cells[column];
    if (RE2::FullMatch(cell, plain_label) ||
        (unlike_machine && RE2::FullMatch(cell, possible_label))) {
      label = cell;
    }
  }
  for (const std::string& cell : row.other_cells) {
    if (unlike_machine && RE2::FullMatch(cell, plain_label)) label = cell;
  }

  for (size_t i = 0; i < figures.size(); ++i) {
    since_start_[i] += label ? 0 : figures[i];
    since_total_[i] = label ? 0 : since_total_[i] + figures[i];
  }
  return label;
}

}  // namespace fitmatrix
