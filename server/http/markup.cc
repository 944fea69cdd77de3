#include "server/http/markup.h"

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "catalog/base/embedded_file.h"
#include "fitmatrix/v1/evaluation.pb.h"
#include "fitmatrix/v1/machine.pb.h"
#include "fitmatrix/v1/serving.pb.h"

namespace fitmatrix {

absl::Span<const EmbeddedFile> HttpAssetFiles();

namespace {

// Trusted Types make the browser refuse any string that a script tries to turn
// into markup.
constexpr absl::string_view kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; "
    "base-uri 'none'; require-trusted-types-for 'script'";

// Returns nothing if there is no such file.
absl::string_view AssetContents(absl::string_view name) {
  for (const EmbeddedFile& file : HttpAssetFiles()) {
    if (file.name == name) return file.contents;
  }
  return {};
}

// Returns nothing for a template, which is not served as it is.
absl::string_view AssetType(absl::string_view name) {
  if (absl::EndsWith(name, ".js")) return "text/javascript; charset=utf-8";
  if (absl::EndsWith(name, ".css")) return "text/css; charset=utf-8";
  if (absl::EndsWith(name, ".svg")) return "image/svg+xml";
  return {};
}

// Tells the scripts which parameters of a page's address to pass on.
std::string OptionNames() {
  std::string names = "buyer";
  for (const google::protobuf::Descriptor* type :
       {v1::Options::descriptor(), v1::Traffic::descriptor(),
        v1::Buyer::descriptor()}) {
    for (int i = 0; i < type->field_count(); ++i) {
      absl::StrAppend(&names, " ", type->field(i)->name());
    }
  }
  return names;
}

}  // namespace

Markup::Markup(absl::string_view text)
    : html_(absl::StrReplaceAll(text, {{"&", "&amp;"},
                                       {"<", "&lt;"},
                                       {">", "&gt;"},
                                       {"\"", "&quot;"},
                                       {"'", "&#39;"}})) {}

Markup Markup::Fill(absl::string_view name, Slots slots) {
  std::vector<std::pair<std::string, absl::string_view>> replacements;
  for (const auto& [slot, value] : slots) {
    replacements.emplace_back(absl::StrCat("{{", slot, "}}"), value.html_);
  }
  // One pass, so a value that holds "{{slot}}" stays as it is.
  Markup filled;
  filled.html_ = absl::StrReplaceAll(
      AssetContents(absl::StrCat("templates/", name, ".html")), replacements);
  return filled;
}

HttpResponse PageResponse(PageKind kind, int status, absl::string_view title,
                          const Markup& content) {
  const bool card = kind == PageKind::kCard;
  return {
      .status = status,
      .content_type = "text/html; charset=utf-8",
      .body = Markup::Fill(card ? "card_frame" : "page_frame",
                           {{"title", Markup(title)},
                            {"options", Markup(OptionNames())},
                            {"content", content}})
                  .html(),
      .headers = {{"Content-Security-Policy",
                   absl::StrCat(kPagePolicy,
                                card ? "" : "; frame-ancestors 'none'")},
                  {"Cache-Control", "no-cache"}},
  };
}

std::optional<HttpResponse> AssetResponse(absl::string_view name,
                                          absl::string_view if_none_match) {
  const absl::string_view contents = AssetContents(name);
  const absl::string_view type = AssetType(name);
  if (contents.empty() || type.empty()) return std::nullopt;
  // Unlike Abseil's, this hash is the same on every replica.
  const size_t hash =
      std::hash<std::string_view>()({contents.data(), contents.size()});
  const std::string tag = absl::StrCat("W/\"", absl::Hex(hash), "\"");
  const bool unchanged = absl::StrContains(if_none_match, tag);
  return HttpResponse{
      .status = unchanged ? 304 : 200,
      .content_type = std::string(type),
      .body = unchanged ? "" : std::string(contents),
      .headers = {{"Cache-Control", "no-cache"}, {"ETag", tag}},
  };
}

}  // namespace fitmatrix
