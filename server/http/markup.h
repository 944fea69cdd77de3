// Makes pages from the templates in assets/, and serves the other assets.

#ifndef FITMATRIX_SERVER_HTTP_MARKUP_H_
#define FITMATRIX_SERVER_HTTP_MARKUP_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// HTML that is safe to send. Text can only get into it by being escaped.
class Markup {
 public:
  using Slots = std::initializer_list<std::pair<absl::string_view, Markup>>;

  Markup() = default;

  // Escapes `text`, for an element or a quoted attribute.
  explicit Markup(absl::string_view text);

  // Returns the file assets/templates/`name`.html, with each {{slot}} filled
  // in.
  //
  // REQUIRES: the template exists.
  static Markup Fill(absl::string_view name, Slots slots = {});

  void Append(const Markup& more) { html_ += more.html_; }
  const std::string& html() const { return html_; }

 private:
  std::string html_;
};

enum class PageKind : uint8_t {
  kFull,
  kCard,  // The only kind that other sites may frame.
};

// Returns a whole page around `content`, with its Content-Security-Policy.
HttpResponse PageResponse(PageKind kind, int status, absl::string_view title,
                          const Markup& content);

// Returns the script, style sheet or image called `name`, if there is one.
std::optional<HttpResponse> AssetResponse(absl::string_view name,
                                          absl::string_view if_none_match);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_MARKUP_H_
