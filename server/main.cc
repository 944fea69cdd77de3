#include <unistd.h>

#include <csignal>

#include "server/cli/run.h"
#include "server/cli/terminal/output.h"
#include "server/core/container.h"
#include "tbb/task_arena.h"

int main(int argc, char** argv) {
  // A closed pipe or a file past its quota then fails a write, which lets the
  // command clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const fitmatrix::Console console = {
      .out = {STDOUT_FILENO, "standard output"},
      .err = {STDERR_FILENO, "standard error"},
  };
  // TBB would otherwise take every core of the host, whatever the quota.
  tbb::task_arena arena(
      fitmatrix::UsableCpuCount(fitmatrix::OwnContainerLimits()));
  return arena.execute([&] {
    return fitmatrix::RunCommandLine({argv + 1, argv + argc}, console);
  });
}
