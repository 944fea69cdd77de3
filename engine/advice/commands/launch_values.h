// What a runtime's table of flags can name, for one cell.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_LAUNCH_VALUES_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_LAUNCH_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/advice/commands/command_writer.h"
#include "fitmatrix/v1/evaluation.pb.h"
#include "fitmatrix/v1/launch.pb.h"

namespace fitmatrix {

// The values that stand for what only the user knows. WrittenFlags leaves them
// to the shell.
inline constexpr absl::string_view kHeadAddressVariable = "${HEAD_ADDRESS:?}";
inline constexpr absl::string_view kNodeRankVariable = "${NODE_RANK:?}";

// Where a command is run.
enum class LaunchPlace : uint8_t {
  kHost,  // The only computer, or the first node.
  kContainer,
  kOtherNode,
};

// Returns the parser that reads `format`, or null.
const v1::OutputParser* FindParser(
    const google::protobuf::RepeatedPtrField<v1::OutputParser>& parsers,
    const std::string& format);

// v1::LaunchFlag and v1::LaunchValues document the names.
class NamedValues {
 public:
  // With a null `file`, no flag names one.
  NamedValues(const CommandWriter& writer, const LaunchFile* file,
              LaunchPlace place = LaunchPlace::kHost);

  // Returns the value of `name`, if it has one.
  //
  // REQUIRES: FindLaunchField() knows it.
  std::optional<std::string> Find(absl::string_view name) const;

 private:
  v1::Options options_;
  v1::LaunchValues values_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_LAUNCH_VALUES_H_
