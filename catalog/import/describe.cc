#include "catalog/import/describe.h"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <ios>
#include <string>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/import/bounds.h"
#include "catalog/import/config.h"
#include "catalog/import/families.h"
#include "catalog/import/gguf.h"
#include "catalog/import/gguf_header.h"
#include "catalog/import/gguf_parts.h"
#include "catalog/import/loadable_path.h"
#include "fitmatrix/v1/catalog_service.pb.h"
#include "fitmatrix/v1/model.pb.h"

namespace fitmatrix {
namespace {

// Starts the error with where it lies. Whatever was wrong there, callers see
// INVALID_ARGUMENT unless a file is absent.
absl::Status BlameSource(absl::string_view source, const absl::Status& status) {
  if (status.ok()) return status;
  return {absl::IsNotFound(status) ? status.code()
                                   : absl::StatusCode::kInvalidArgument,
          absl::StrCat(source, ": ", status.message())};
}

// Whether a name that a file or its path suggests is fit to show.
bool IsShowableName(const std::string& name) {
  constexpr size_t kLongestName = 100;
  return name.size() <= kLongestName &&
         std::ranges::any_of(name, absl::ascii_isalnum) &&
         std::ranges::none_of(name, absl::ascii_iscntrl) && IsUtf8(name);
}

absl::StatusOr<v1::Model> NameModel(absl::StatusOr<v1::Model> model,
                                    absl::string_view source,
                                    absl::string_view name,
                                    const std::string& fallback) {
  RETURN_IF_ERROR(BlameSource(source, model.status()));
  if (!name.empty()) {
    model->set_name(std::string(name));
  } else if (!IsShowableName(model->name())) {
    model->set_name(IsShowableName(fallback) ? fallback : "");
  }
  return model;
}

absl::Status AddGgufPart(absl::StatusOr<GgufHeader> header, GgufParts& parts) {
  RETURN_IF_ERROR(header.status());
  return parts.Add(*std::move(header));
}

absl::StatusOr<v1::Model> DescribeGgufParts(GgufParts parts,
                                            absl::string_view file_name) {
  ASSIGN_OR_RETURN(GgufHeader whole, std::move(parts).Join());
  return DescribeGguf(std::move(whole), file_name);
}

// The start of a file or pipe, read only as far as it is needed.
class FileStart {
 public:
  absl::Status Open(const std::filesystem::path& path) {
    file_.open(path, std::ios::binary);
    if (!file_) {
      const std::error_code error(errno, std::generic_category());
      return error == std::errc::no_such_file_or_directory
                 ? absl::NotFoundError("there is no such file")
                 : absl::InvalidArgumentError(error.message());
    }
    ReadMore();
    return absl::OkStatus();
  }

  const std::string& bytes() const { return bytes_; }

  // Doubles what has been read. Returns false if there was no more.
  bool ReadMore() {
    constexpr size_t kFirstBytes = size_t{64} << 10;
    if (!file_) return false;
    const size_t size = bytes_.size();
    const size_t more = std::max(size, kFirstBytes);
    bytes_.resize(size + more);
    file_.read(&bytes_[size], static_cast<std::streamsize>(more));
    bytes_.resize(size + static_cast<size_t>(file_.gcount()));
    return bytes_.size() > size;
  }

  absl::StatusOr<GgufHeader> ReadGgufHeader() {
    while (true) {
      absl::StatusOr<GgufHeader> header = ParseGgufHeader(bytes_);
      if (!absl::IsOutOfRange(header.status()) || !ReadMore()) return header;
    }
  }

 private:
  std::ifstream file_;
  std::string bytes_;
};

std::string GgufPartSuffix(int index, int count) {
  return absl::StrFormat("-%05d-of-%05d", index + 1, count);
}

// Adds the parts that lie beside `path`, whose own is in `parts` already.
absl::Status AddSiblingParts(const std::filesystem::path& path,
                             GgufParts& parts) {
  const int count = parts.count();
  int own = 0;
  while (!parts.Has(own)) ++own;
  const std::string name = path.filename().string();
  const std::string suffix = GgufPartSuffix(own, count);
  const size_t at = name.rfind(suffix);
  for (int i = 0; i < count; ++i) {
    if (i == own) continue;
    if (at == std::string::npos) {
      return absl::InvalidArgumentError(
          absl::StrCat("it is part of a split file, so it must be named NAME",
                       suffix, ".gguf for the other parts to be found"));
    }
    const std::string sibling =
        std::string(name).replace(at, suffix.size(), GgufPartSuffix(i, count));
    FileStart start;
    absl::Status status = start.Open(path.parent_path() / sibling);
    if (status.ok()) status = AddGgufPart(start.ReadGgufHeader(), parts);
    if (!status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("part ", Quoted(sibling), ": ", status.message()));
    }
  }
  return absl::OkStatus();
}

// Whether the file has a name that says nothing, and stands for its folder.
bool IsCheckpointConfig(const std::filesystem::path& path) {
  return path.filename() == "config.json" || path.filename() == "params.json";
}

// NVIDIA's Model Optimizer may leave a config as it was, and add this file.
absl::StatusOr<std::string> ReadQuantFileBeside(
    const std::filesystem::path& config) {
  const std::filesystem::path path =
      config.parent_path() / "hf_quant_config.json";
  std::error_code ignored;
  if (!IsCheckpointConfig(config) ||
      !std::filesystem::is_regular_file(path, ignored)) {
    return "";
  }
  return ReadTextFile(path.string(), kMaxConfigBytes);
}

absl::StatusOr<v1::Model> DescribeFileAt(const std::filesystem::path& path) {
  FileStart start;
  RETURN_IF_ERROR(start.Open(path));
  if (absl::StartsWith(start.bytes(), kGgufMagic)) {
    GgufParts parts;
    RETURN_IF_ERROR(AddGgufPart(start.ReadGgufHeader(), parts));
    RETURN_IF_ERROR(AddSiblingParts(path, parts));
    return DescribeGgufParts(std::move(parts), path.filename().string());
  }
  if (absl::StartsWith(start.bytes(), "version https://git-lfs")) {
    return absl::InvalidArgumentError(
        "it is a Git LFS pointer; fetch the file itself with git lfs pull");
  }
  // Weights in another format are not worth reading to the limit.
  constexpr size_t kSampleBytes = 64;
  if (!absl::StrContains(start.bytes(), '{') ||
      !DecodeText(absl::string_view(start.bytes()).substr(0, kSampleBytes))
           .ok()) {
    return absl::InvalidArgumentError(
        "it is neither a config.json nor a GGUF file");
  }
  // Some embedders keep their generator's config, and add only this file.
  std::error_code ignored;
  if (std::filesystem::exists(path.parent_path() / "1_Pooling/config.json",
                              ignored)) {
    return absl::InvalidArgumentError(
        absl::StrCat("1_Pooling lies beside it: ", kNotAGenerator));
  }
  while (start.bytes().size() <= kMaxConfigBytes && start.ReadMore()) {
  }
  ASSIGN_OR_RETURN(const std::string quant_text, ReadQuantFileBeside(path));
  return DescribeConfig(start.bytes(), quant_text);
}

// Returns the file's name without its ending, or for a config.json its
// folder's.
std::string NameInPath(const std::filesystem::path& path) {
  if (!IsCheckpointConfig(path)) return path.stem().string();
  std::error_code ignored;
  std::filesystem::path folder =
      std::filesystem::absolute(path, ignored).lexically_normal().parent_path();
  // Hugging Face's cache has models--OWNER--NAME/snapshots/REVISION.
  if (folder.parent_path().filename() != "snapshots") {
    return folder.filename().string();
  }
  const std::string repo =
      folder.parent_path().parent_path().filename().string();
  const size_t dashes = repo.rfind("--");
  return dashes == std::string::npos ? repo : repo.substr(dashes + 2);
}

}  // namespace

absl::StatusOr<v1::Model> DescribeModel(
    const v1::DescribeModelRequest& request) {
  if (request.has_gguf_header()) {
    GgufParts parts;
    RETURN_IF_ERROR(BlameSource(
        "gguf_header",
        AddGgufPart(ParseGgufHeader(request.gguf_header()), parts)));
    for (int i = 0; i < request.gguf_part_headers_size(); ++i) {
      RETURN_IF_ERROR(BlameSource(
          absl::StrCat("gguf_part_headers[", i, "]"),
          AddGgufPart(ParseGgufHeader(request.gguf_part_headers(i)), parts)));
    }
    const bool lacks_parts =
        request.gguf_part_headers_size() + 1 < parts.count();
    return NameModel(DescribeGgufParts(std::move(parts), ""),
                     lacks_parts ? "gguf_part_headers" : "gguf_header",
                     request.name(), "");
  }
  if (!request.gguf_part_headers().empty()) {
    return absl::InvalidArgumentError(
        "gguf_part_headers: set gguf_header to the first part's header");
  }
  if (!request.has_config_json()) {
    return absl::InvalidArgumentError("source: set config_json or gguf_header");
  }
  return NameModel(DescribeConfig(request.config_json(), ""), "config_json",
                   request.name(), "");
}

absl::StatusOr<v1::Model> DescribeModelFile(const std::string& path,
                                            absl::string_view name) {
  std::filesystem::path file = path == "-" ? "/dev/stdin" : path;
  std::error_code ignored;
  if (std::filesystem::is_directory(file, ignored)) {
    const bool only_params =
        !std::filesystem::exists(file / "config.json", ignored) &&
        std::filesystem::exists(file / "params.json", ignored);
    file /= only_params ? "params.json" : "config.json";
  }
  ASSIGN_OR_RETURN(
      v1::Model model,
      NameModel(DescribeFileAt(file), file.string(), name, NameInPath(file)));
  model.set_local_path(LoadablePath(file, model));
  return model;
}

}  // namespace fitmatrix
