// Runs the real binary as a user does.

#ifndef FITMATRIX_TESTS_CLI_COMMAND_LINE_H_
#define FITMATRIX_TESTS_CLI_COMMAND_LINE_H_

#include <string>

#include "gtest/gtest.h"
#include "tests/support/process.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {

class CommandLineTest : public ::testing::Test {
 protected:
  // Runs `script` in the scratch folder, with the binary on its path.
  ProcessResult Shell(const std::string& script) const {
    return RunProcess({FindProgram("bash"), "-euo", "pipefail", "-c",
                       "cd \"$1\"; PATH=$(dirname \"$0\"):$PATH\n" + script,
                       FitmatrixBinary(), dir_.path()});
  }

  std::string OutputOf(const std::string& script) const {
    const ProcessResult result = Shell(script);
    EXPECT_EQ(result.exit_code, 0) << script << "\n" << result.err;
    return result.out;
  }

  ScratchDir dir_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_CLI_COMMAND_LINE_H_
