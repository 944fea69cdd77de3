#include "catalog/import/loadable_path.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

#include "absl/strings/match.h"
#include "catalog/base/text_file.h"
#include "catalog/gguf_name.h"

namespace fitmatrix {
namespace {

bool HoldsSafetensors(const std::filesystem::path& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".safetensors") return true;
  }
  return false;
}

}  // namespace

std::string LoadablePath(const std::filesystem::path& file,
                         const v1::Model& model) {
  std::error_code error;
  // Links stay, since a download cache's lead to files without names.
  const std::filesystem::path path = std::filesystem::absolute(file, error);
  const uintmax_t size = std::filesystem::file_size(path, error);
  // A redirection makes /dev/stdin a file, but only for this process.
  if (error || !IsUtf8(path.string()) ||
      absl::StartsWith(path.string(), "/dev/std") ||
      absl::StartsWith(path.string(), "/dev/fd/"))
    return "";
  const auto tensor_bytes =
      static_cast<uintmax_t>(model.weights_file().total_bytes());
  if (tensor_bytes == 0) {
    return HoldsSafetensors(path.parent_path()) ? path.parent_path().string()
                                                : "";
  }
  if (IsGgufPart(path.string())) return FirstGgufPart(path.string());
  return size >= tensor_bytes ? path.string() : "";
}

}  // namespace fitmatrix
