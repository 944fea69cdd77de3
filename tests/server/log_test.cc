#include "server/core/log.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

namespace fitmatrix {
namespace {

nlohmann::json ParseLogLine(const LogLine& line) {
  const std::string& text = line.members();
  EXPECT_TRUE(std::all_of(text.begin(), text.end(), absl::ascii_isprint))
      << text;
  return nlohmann::json::parse("{" + text + "}");
}

TEST(LogLineTest, UsersTextStaysOneValue) {
  for (const std::string text :
       {"plain", "a\nb\r", R"(","code":"OK)", "back\\", "\x1b[2J\x7f", "{} %v",
        "\xe2\x80\xa8 caf\xc3\xa9"}) {
    const nlohmann::json expected = {
        {"event", "call"}, {"model", text}, {"rows", 3}};
    EXPECT_EQ(ParseLogLine(LogLine("call").Add("model", text).Add("rows", 3)),
              expected);
  }
}

TEST(LogLineTest, BytesThatAreNotUtf8AreReplaced) {
  EXPECT_EQ(ParseLogLine(LogLine("call").Add("model", "a\xff"))["model"],
            "a\xef\xbf\xbd");
}

TEST(LogLineTest, ALongValueIsCut) {
  EXPECT_EQ(ParseLogLine(LogLine("call").Add(
                "model", std::string(50'000, 'x')))["model"],
            std::string(1000, 'x'));
  // Each of these is escaped in 6 bytes.
  EXPECT_EQ(ParseLogLine(LogLine("call").Add(
                "model", std::string(50'000, '\x01')))["model"],
            std::string(1000 / 6, '\x01'));
}

}  // namespace
}  // namespace fitmatrix
