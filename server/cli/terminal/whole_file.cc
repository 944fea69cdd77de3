#include "server/cli/terminal/whole_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"

namespace fitmatrix {
namespace {

constexpr std::array kEndingSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

std::atomic<const char*> unfinished_path = nullptr;

void RemoveUnfinishedAndEnd(int signal_number) {
  if (const char* path = unfinished_path.load()) unlink(path);
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

// A name that is removed, if it is still there, when the scope or process ends.
class UnfinishedFile {
 public:
  explicit UnfinishedFile(std::string path) : path_(std::move(path)) {
    unfinished_path = path_.c_str();
    for (size_t i = 0; i < kEndingSignals.size(); ++i) {
      previous_[i] = std::signal(kEndingSignals[i], RemoveUnfinishedAndEnd);
      // As under nohup.
      if (previous_[i] == SIG_IGN) std::signal(kEndingSignals[i], SIG_IGN);
    }
  }
  UnfinishedFile(const UnfinishedFile&) = delete;
  UnfinishedFile& operator=(const UnfinishedFile&) = delete;
  ~UnfinishedFile() {
    unlink(path_.c_str());
    for (size_t i = 0; i < kEndingSignals.size(); ++i) {
      std::signal(kEndingSignals[i], previous_[i]);
    }
    unfinished_path = nullptr;
  }

  const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
  std::array<void (*)(int), kEndingSignals.size()> previous_{};
};

}  // namespace

absl::Status WriteWholeFile(
    const std::string& path,
    absl::FunctionRef<absl::Status(const Output&)> fill) {
  int descriptor = -1;
  const absl::Cleanup closer = [&descriptor] {
    if (descriptor >= 0) close(descriptor);
  };

  struct stat existing = {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) return WriteFailure(path);
    return fill(Output(descriptor, path));
  }
  // Renaming would replace even a file that its owner has made read-only.
  if (exists && access(path.c_str(), W_OK) != 0) return WriteFailure(path);

  // A symbolic link stays, and what it points to is replaced.
  std::error_code error;
  std::filesystem::path target = std::filesystem::canonical(path, error);
  if (error) target = path;
  std::random_device random;
  const UnfinishedFile unfinished(
      target.parent_path() /
      absl::StrCat(".fitmatrix-", absl::Hex(random()), absl::Hex(random())));
  descriptor =
      open(unfinished.path(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return WriteFailure(path);
  if (exists) fchmod(descriptor, existing.st_mode & 0777);

  RETURN_IF_ERROR(fill(Output(descriptor, path)));
  if (fsync(descriptor) != 0 ||
      std::rename(unfinished.path(), target.c_str()) != 0) {
    return WriteFailure(path);
  }
  return absl::OkStatus();
}

absl::Status WriteOutput(const std::string& path, const Console& console,
                         absl::FunctionRef<absl::Status(const Output&)> fill) {
  return MeansStandardOutput(path) ? fill(console.out)
                                   : WriteWholeFile(path, fill);
}

}  // namespace fitmatrix
