#include "catalog/base/format.h"

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "catalog/base/table.h"
#include "catalog/base/text_file.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

TEST(FormatTest, PrintsTheCasesThatThePagesShare) {
  const auto whole = [](std::string (*format)(int64_t)) {
    return
        [format](double value) { return format(static_cast<int64_t>(value)); };
  };
  const std::map<std::string, std::function<std::string(double)>> formats = {
      {"count", whole(CountText)},
      {"figure", FigureText},
      {"gib", GibText},
      {"rate", RateText},
      {"duration", DurationText},
      {"dollars", DollarsText},
      {"money", [](double usd) { return MoneyText(usd, "USD"); }},
      {"tokens", whole(TokensText)},
      {"parameters", whole(ParametersText)}};
  const Column columns[] = {
      {{"kind"}, true}, {{"value"}, true}, {{"text"}, true}};
  const Table cases = Unwrap(Table::Parse(
      Unwrap(ReadTextFile(FITMATRIX_SOURCE_DIR "/tests/format_cases.tsv")),
      columns));
  ASSERT_GT(cases.rows().size(), formats.size());
  for (const Table::Row& row : cases.rows()) {
    EXPECT_EQ(formats.at(row.cells[0])(std::stod(row.cells[1])), row.cells[2])
        << "line " << row.line;
  }
}

TEST(FormatTest, AnotherCurrencyFollowsItsAmount) {
  EXPECT_EQ(MoneyText(2500, "EUR"), "2,500 EUR");
}

}  // namespace

}  // namespace fitmatrix
