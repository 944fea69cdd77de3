// One line of a CSV file: either the names of the cells given, or their values.
// So one list of columns makes both, and they cannot drift apart.

#ifndef FITMATRIX_SERVER_CLI_EXPORT_CSV_LINE_H_
#define FITMATRIX_SERVER_CLI_EXPORT_CSV_LINE_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace fitmatrix {

class CsvLine {
 public:
  enum class Shows : uint8_t { kNames, kValues, kBlanks };

  // It appends to `text`, so a copy that shows something else continues it.
  CsvLine(Shows shows, std::string& text) : shows_(shows), text_(text) {}

  void Text(absl::string_view name, absl::string_view value);
  void Count(absl::string_view name, int64_t value);
  // Blank unless `known`.
  void Switch(absl::string_view name, bool value, bool known = true);
  void Figure(absl::string_view name, double value, bool known = true);
  // Blank if it is 0. A float has too few digits for some currencies.
  void Money(absl::string_view name, double amount);

  void End() { text_.back() = '\n'; }

 private:
  void Cell(absl::string_view name, absl::string_view value);

  Shows shows_;
  std::string& text_;
};

// The engine works in single precision, so the shortest digits of a float are
// all that there are. They have no exponent.
void AppendFigure(float value, std::string& text);

// Returns `text` as a CSV cell that a spreadsheet shows as it is. What it would
// take for a formula gets a leading apostrophe.
std::string CsvTextCell(absl::string_view text);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_CLI_EXPORT_CSV_LINE_H_
