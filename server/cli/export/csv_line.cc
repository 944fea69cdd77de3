#include "server/cli/export/csv_line.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/cli/terminal/text.h"

namespace fitmatrix {
namespace {

template <typename Number>
void AppendFixed(Number value, std::string& text) {
  std::array<char, 64> digits;
  const auto [end, error] =
      std::to_chars(digits.data(), digits.data() + digits.size(), value,
                    std::chars_format::fixed);
  if (error == std::errc()) text.append(digits.data(), end);
}

}  // namespace

void CsvLine::Text(absl::string_view name, absl::string_view value) {
  Cell(name, CsvTextCell(value));
}

void CsvLine::Count(absl::string_view name, int64_t value) {
  Cell(name, absl::AlphaNum(value).Piece());
}

void CsvLine::Switch(absl::string_view name, bool value, bool known) {
  Cell(name, !known ? "" : value ? "true" : "false");
}

void CsvLine::Figure(absl::string_view name, double value, bool known) {
  if (known && shows_ == Shows::kValues)
    AppendFigure(static_cast<float>(value), text_);
  Cell(name, "");
}

void CsvLine::Money(absl::string_view name, double amount) {
  if (amount > 0 && shows_ == Shows::kValues)
    AppendFixed(std::round(amount * 1e6) / 1e6, text_);
  Cell(name, "");
}

void CsvLine::Cell(absl::string_view name, absl::string_view value) {
  if (shows_ != Shows::kBlanks) {
    const absl::string_view cell = shows_ == Shows::kNames ? name : value;
    text_.append(cell.data(), cell.size());
  }
  text_.push_back(',');
}

void AppendFigure(float value, std::string& text) { AppendFixed(value, text); }

std::string CsvTextCell(absl::string_view text) {
  std::string cell = Printable(text);
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(cell);
  if (!start.empty() && absl::StrContains("=+-@", start.front())) {
    cell.insert(0, "'");
  }
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
}

}  // namespace fitmatrix
