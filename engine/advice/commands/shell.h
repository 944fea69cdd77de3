// Builds command lines in which users' text stays text.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_SHELL_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_SHELL_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace fitmatrix {

// Returns `word` as one word of a POSIX shell, quoted only if it has to be.
std::string ShellQuote(absl::string_view word);

//   ShellLine().Words("ls", "-l", name).Raw("&&").Words("echo", 1).text()
class ShellLine {
 public:
  // Appends strings and numbers, each quoted as one word.
  template <typename... Args>
  ShellLine& Words(const Args&... words) {
    (Raw(ShellQuote(absl::AlphaNum(words).Piece())), ...);
    return *this;
  }

  // The same for a list of them.
  template <typename List>
  ShellLine& Each(const List& words) {
    for (const auto& word : words) Words(word);
    return *this;
  }

  // Appends shell syntax as it is. Data in it must be quoted already.
  ShellLine& Raw(absl::string_view syntax);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_SHELL_H_
