#include "catalog/gguf_name.h"

#include <string>

#include "catalog/internal/pattern.h"

namespace fitmatrix {
namespace {

const RE2& GgufPartPattern() {
  static const RE2& part = NewPattern(R"(-\d{5}(-of-\d{5}\.gguf)$)");
  return part;
}

}  // namespace

bool IsGgufPart(const std::string& path) {
  return RE2::PartialMatch(path, GgufPartPattern());
}

std::string FirstGgufPart(std::string path) {
  RE2::Replace(&path, GgufPartPattern(), R"(-00001\1)");
  return path;
}

}  // namespace fitmatrix
