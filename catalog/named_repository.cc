#include "catalog/named_repository.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "catalog/internal/pattern.h"

namespace fitmatrix {

std::string RepositoryInName(absl::string_view name) {
  // A file on another branch than the main one is not what a command would get.
  static const RE2& address = NewPattern(
      R"(((?:https?://)?(?:www\.)?(?:hf|huggingface)\.co/)?)"
      R"((\w[\w-]*/\w[\w.-]*)(?:/(?:blob|resolve|tree)/main\b.*|/|(:[\w.-]+))?)");
  std::string host;
  std::string repository;
  std::string tag;
  if (!RE2::FullMatch(std::string(absl::StripAsciiWhitespace(name)), address,
                      &host, &repository, &tag) ||
      absl::EndsWithIgnoreCase(repository, ".gguf")) {
    return "";
  }
  const bool of_another_hub =
      host.empty() && !tag.empty() &&
      !absl::StrContains(absl::AsciiStrToLower(repository), "gguf");
  return of_another_hub ? "" : repository;
}

}  // namespace fitmatrix
