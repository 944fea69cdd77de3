#include "catalog/base/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "catalog/base/status.h"

namespace fitmatrix {
namespace {

// Returns the length of the character that starts `text`, or 0 if that is not
// well-formed UTF-8 (table 3-7 of the Unicode standard).
size_t Utf8CharacterBytes(absl::string_view text) {
  const auto byte = [text](size_t i) { return static_cast<uint8_t>(text[i]); };
  const uint8_t lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  const uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  for (size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

// Returns iconv's name for the encoding, or null for UTF-8. Without a byte
// order mark, the zero bytes of a first character that is ASCII tell.
const char* SniffEncoding(absl::string_view bytes) {
  const auto zero = [bytes](size_t i) {
    return i < bytes.size() && bytes[i] == '\0';
  };
  if (zero(0) && zero(1)) return "UTF-32BE";
  if (zero(2) && zero(3)) return "UTF-32LE";
  if (zero(0) || absl::StartsWith(bytes, "\xFE\xFF")) return "UTF-16BE";
  if (zero(1) || absl::StartsWith(bytes, "\xFF\xFE")) return "UTF-16LE";
  return IsUtf8(bytes) ? nullptr : "WINDOWS-1252";
}

std::optional<std::string> ConvertToUtf8(std::string bytes,
                                         const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  const absl::Cleanup closer = [converter] { iconv_close(converter); };
  std::string text(3 * bytes.size(), '\0');  // The most that a byte can become.
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  text.resize(text.size() - out_left);
  if (in_left > 0 || !IsUtf8(text)) return std::nullopt;
  return text;
}

absl::Status RefuseArchive(absl::string_view bytes) {
  if (absl::StartsWith(bytes, "PK\x03\x04") ||
      absl::StartsWith(bytes, "\xD0\xCF\x11\xE0")) {
    return absl::InvalidArgumentError(
        "this is a workbook or an archive, not text; save it as CSV");
  }
  if (absl::StartsWith(bytes, "\x1F\x8B")) {
    return absl::InvalidArgumentError(
        "this is compressed with gzip; unpack it first, as with gzip -dc");
  }
  return absl::OkStatus();
}

absl::Status FileError(const std::string& path, int error) {
  return {error == ENOENT ? absl::StatusCode::kNotFound
                          : absl::StatusCode::kInvalidArgument,
          absl::StrCat(path, ": ", std::generic_category().message(error))};
}

}  // namespace

bool IsUtf8(absl::string_view text) {
  while (!text.empty()) {
    const size_t length = Utf8CharacterBytes(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

absl::StatusOr<std::string> DecodeText(absl::string_view bytes) {
  RETURN_IF_ERROR(RefuseArchive(bytes));
  std::optional<std::string> converted;
  const char* encoding = SniffEncoding(bytes);
  if (encoding != nullptr) {
    converted = ConvertToUtf8(std::string(bytes), encoding);
    if (converted) bytes = *converted;
  }
  if ((encoding != nullptr && !converted) || absl::StrContains(bytes, '\0')) {
    return absl::InvalidArgumentError(
        "this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8");
  }
  // Joined files have byte order marks in the middle too.
  std::string text = absl::StrReplaceAll(
      bytes,
      {{"\xEF\xBB\xBF", ""}, {"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
  text.erase(text.find_last_not_of('\x1A') + 1);  // DOS's end of file.
  // A tool may have taken one for text, and saved it in another encoding.
  RETURN_IF_ERROR(RefuseArchive(text));
  return text;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path,
                                         size_t max_bytes) {
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return FileError(path, errno);
  const absl::Cleanup closer = [file] {
    if (file != stdin) std::fclose(file);
  };
  std::string bytes;
  std::array<char, 16384> buffer;
  while (bytes.size() <= max_bytes && std::feof(file) == 0) {
    const size_t wanted = std::min(buffer.size(), max_bytes - bytes.size() + 1);
    bytes.append(buffer.data(), std::fread(buffer.data(), 1, wanted, file));
    if (std::ferror(file) != 0) return FileError(path, errno);
  }
  if (bytes.size() > max_bytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, ": the file is larger than the limit of ", max_bytes, " bytes"));
  }
  absl::StatusOr<std::string> text = DecodeText(bytes);
  if (text.ok()) return text;
  return absl::InvalidArgumentError(
      absl::StrCat(path, ": ", text.status().message()));
}

std::string Quoted(absl::string_view text) {
  constexpr size_t kMaxBytes = 80;
  std::string quoted = "\"";
  while (!text.empty() && quoted.size() <= kMaxBytes) {
    const size_t length = Utf8CharacterBytes(text);
    const absl::string_view character = text.substr(0, length > 0 ? length : 1);
    text.remove_prefix(character.size());
    if (length == 0 || character < " " ||
        (character >= "\x7F" && character < "\xC2\xA0")) {
      for (const char c : character) {
        absl::StrAppendFormat(&quoted, "\\x%02x", static_cast<uint8_t>(c));
      }
    } else {
      const bool special = character == "\"" || character == "\\";
      absl::StrAppend(&quoted, special ? "\\" : "", character);
    }
  }
  return absl::StrCat(quoted, text.empty() ? "\"" : "...\"");
}

}  // namespace fitmatrix
