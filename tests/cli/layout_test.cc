#include <string>

#include "absl/strings/str_cat.h"
#include "server/cli/export/csv_line.h"
#include "server/cli/export/row_writer.h"
#include "server/cli/report/answer.h"
#include "server/cli/report/money.h"
#include "server/cli/report/wording.h"
#include "server/cli/terminal/page.h"
#include "server/cli/terminal/progress.h"
#include "server/cli/terminal/text.h"
#include "tests/support/matchers.h"

namespace fitmatrix {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(PrintableTest, KeepsLanguagesAndDropsCommands) {
  EXPECT_EQ(Printable("Büro 東京"), "Büro 東京");
  EXPECT_EQ(Printable("a\x1b[2Jb"), "a\uFFFD[2Jb");
  EXPECT_EQ(Printable("a\r\nb\tc"), "a  b c");
  EXPECT_EQ(Printable("\u009B"), "\uFFFD");  // The one-character escape.
  EXPECT_EQ(Printable("\x9B\xE2\x80"), "\uFFFD\uFFFD\uFFFD");  // Not UTF-8.
  EXPECT_EQ(Printable(std::string("a\0b", 3)), "a\uFFFDb");
  EXPECT_EQ(Printable(std::string{'\xE2', '\x80', '\xAE'}), "\uFFFD");
}

TEST(WrapLinesTest, AFigureKeepsItsUnit) {
  EXPECT_THAT(WrapLines("it takes 6.7 s. Or so", 12),
              ::testing::ElementsAre("it takes", "6.7 s. Or so"));
}

TEST(PageTest, AlignsWideCharactersAndDropsBlankColumns) {
  Page page({});
  page.Table({{"Name"}, {"Blank"}, {"N", true}},
             {{"東京都", "", "1"}, {"Oslo", "", "100"}});
  EXPECT_EQ(page.Take(),
            "Name      N\n"
            "東京都    1\n"
            "Oslo    100\n");
}

TEST(PageTest, SaysWhichColumnsANarrowTerminalLoses) {
  Page page({.width = 45});
  const std::string wide(20, 'x');
  page.Table({{"Kept"}, {"Lost", false, 2}, {"Spare", false, 1}},
             {{wide, wide, wide}});
  EXPECT_EQ(page.Take(),
            absl::StrCat("Kept                  Spare\n", wide, "  ", wide,
                         "\nA wider terminal would also show: Lost.\n"));
}

TEST(WordingTest, APriceAlwaysSaysWhatItIs) {
  EXPECT_EQ(PriceInWords(ParseText<v1::Hardware>(
                "price_usd: 1599 price_kind: PRICE_KIND_CARD price_basis: "
                "PRICE_BASIS_LAUNCH price_date: '2022-10'")),
            "$1,599 card, launch 2022-10");
  EXPECT_EQ(PriceInWords(ParseText<v1::Hardware>("price_usd: 900")),
            "$900, undated");
  EXPECT_EQ(PriceInWords(ParseText<v1::Evaluation>(R"(
                cost { currency: "EUR" devices: 3198 condition: CONDITION_USED } options { device_count: 2 }
                price_kind: PRICE_KIND_CARD price_basis: PRICE_BASIS_STREET price_date: "2026-10")")),
            "3,198 EUR for 2 used cards, street 2026-10");
  EXPECT_EQ(PriceInWords(v1::Hardware()), "");
}

std::string AnswerWithMemory(const std::string& memory) {
  Page page({.width = 42});  // 40 columns after the indent.
  AddAnswer(
      ParseText<v1::EvaluateResponse>("evaluation { memory {" + memory + "} }"),
      page);
  return page.Take();
}

TEST(MemoryBarTest, PartsAreInProportion) {
  EXPECT_THAT(
      AnswerWithMemory("weights_gib: 5 kv_cache_gib: 3 runtime_gib: 1 "
                       "headroom_gib: 2 required_gib: 11 available_gib: 20"),
      HasSubstr(absl::StrCat("11.0 of 20.0 GiB (55%)\n  ", Repeated("█", 10),
                             Repeated("▓", 6), Repeated("▒", 2),
                             Repeated("░", 4), Repeated("·", 18), "\n")));
}

TEST(MemoryBarTest, MarksWhatDoesNotFit) {
  EXPECT_THAT(
      AnswerWithMemory("weights_gib: 40 required_gib: 40 available_gib: 30"),
      HasSubstr(absl::StrCat(" 10 GiB over ", Repeated("▔", 10), "\n")));
}

TEST(CsvTextCellTest, FormulasStayText) {
  EXPECT_EQ(CsvTextCell("Desk"), "Desk");
  EXPECT_EQ(CsvTextCell("=1+1"), "'=1+1");
  EXPECT_EQ(CsvTextCell("\t@SUM(A1)"), "' @SUM(A1)");
  EXPECT_EQ(CsvTextCell("-2"), "'-2");
  EXPECT_EQ(CsvTextCell("+a,\"b\""), R"("'+a,""b""")");
}

TEST(TableWriterTest, StreamsOnceItsColumnsAreSized) {
  const v1::EvaluateMatrixRequest request;
  const auto writer = NewTableWriter({.request = request}, {});
  v1::EvaluateMatrixResponse message;
  v1::Row& row = *message.add_rows();
  std::string text;
  for (int rank = 1; rank <= 5000; ++rank) {
    row.set_rank(rank);
    ASSERT_EQ(writer->Add(message, text), absl::OkStatus());
  }
  // No earlier row had a price.
  row.mutable_evaluation()->set_price_usd(250);
  ASSERT_EQ(writer->Add(message, text), absl::OkStatus());
  EXPECT_THAT(text, HasSubstr("$250"));
}

TEST(ProgressLineTest, ShowsTheShareAndFitsTheTerminal) {
  EXPECT_THAT(ProgressLine(250, 1000, 10, 80),
              HasSubstr("25% 250 of 1,000 rows, 30 s left"));
  EXPECT_THAT(ProgressLine(250, 0, 10, 80), Not(HasSubstr("%")));
  EXPECT_LT(DisplayWidth(ProgressLine(250, 1000, 10, 40)), 40);
}

}  // namespace
}  // namespace fitmatrix
