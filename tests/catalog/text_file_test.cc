#include "catalog/base/text_file.h"

#include <string>

#include "tests/catalog/built_in.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

TEST(DecodeTextTest, EveryEncodingGivesTheSameText) {
  using std::string_literals::operator""s;
  for (const std::string& bytes : {
           "a\xC3\xA9\xE2\x82\xAC\n"s,
           "\xEF\xBB\xBF\x61\xC3\xA9\xE2\x82\xAC\r\n\x1A"s,
           "a\xE9\x80\r"s,
           "\xFF\xFE\x61\0\xE9\0\xAC\x20\r\0\n\0"s,
           "\xFE\xFF\0a\0\xE9\x20\xAC\0\n"s,
           "a\0\xE9\0\xAC\x20\n\0"s,
           "\xFF\xFE\0\0a\0\0\0\xE9\0\0\0\xAC\x20\0\0\n\0\0\0"s,
       }) {
    EXPECT_EQ(Unwrap(DecodeText(bytes)), "aé€\n");
  }
  EXPECT_EQ(Unwrap(DecodeText("")), "");
}

TEST(DecodeTextTest, RefusesWhatIsNotText) {
  EXPECT_THAT(DecodeText("PK\x03\x04..."), IsRefused("save it as CSV"));
  EXPECT_THAT(DecodeText("\xEF\xBB\xBFPK\x03\x04..."),
              IsRefused("save it as CSV"));
  EXPECT_THAT(DecodeText({"name\0\0", 6}), IsRefused("not text"));
  EXPECT_THAT(DecodeText({"\xFF\xFE\x61\0b", 5}), IsRefused("not text"));
}

TEST(IsUtf8Test, RefusesOverlongFormsSurrogatesAndCutCharacters) {
  EXPECT_TRUE(IsUtf8("a é 模 \xF0\x9F\x98\x80"));
  for (const char* bad : {"\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80",
                          "\xF4\x90\x80\x80", "\xE2\x82", "\x80"}) {
    EXPECT_FALSE(IsUtf8(bad));
  }
}

TEST(ReadTextFileTest, StopsAtTheLimitAndNamesThePath) {
  const ScratchDir dir;
  const std::string path = dir.Write("five.txt", "12345");
  EXPECT_EQ(Unwrap(ReadTextFile(path, 5)), "12345");
  EXPECT_THAT(ReadTextFile(path, 4), IsRefused("five.txt: the file is larger"));
  EXPECT_THAT(ReadTextFile(dir.PathOf("none")),
              IsUnknown("none: No such file"));
  EXPECT_THAT(ReadTextFile(dir.path()), IsRefused("Is a directory"));
}

TEST(QuotedTest, EscapesAndCutsBetweenCharacters) {
  EXPECT_EQ(Quoted("é \"a\"\n\xC2\x9B"), R"("é \"a\"\x0a\xc2\x9b")");
  EXPECT_EQ(Quoted(std::string(79, 'x') + "模型"),
            "\"" + std::string(79, 'x') + "模...\"");
}

}  // namespace
}  // namespace fitmatrix
