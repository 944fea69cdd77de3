// Every embedding is all ones and every block adds nothing to it. The output
// matrix is zero but for one token's row, so that token always wins.

#include "tests/launch/tiny_gguf.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/import/sample_gguf.h"

namespace fitmatrix {
namespace {

constexpr int64_t kWidth = 256;
constexpr int64_t kKvWidth = 128;
constexpr int kLayerCount = 4;
constexpr uint32_t kGgmlF16 = 1;
constexpr uint16_t kHalfOne = 0x3C00;

template <typename T>
std::string Repeated(T value, int64_t count) {
  std::string bytes;
  for (int64_t i = 0; i < count; ++i) bytes += RawBytes(value);
  return bytes;
}

std::string Aligned(std::string bytes) {
  constexpr size_t kAlignment = 32;
  bytes.resize((bytes.size() + kAlignment - 1) / kAlignment * kAlignment);
  return bytes;
}

// Adds a SentencePiece vocabulary that spells any text in bytes, and whose last
// token is " ok". Returns its size.
int64_t AddTokenizer(SampleGguf& file) {
  enum TokenType : uint8_t { kNormal = 1, kUnknown, kControl, kByte = 6 };
  std::string tokens;
  std::string types;
  int64_t count = 0;
  const auto add = [&](const std::string& text, TokenType type) {
    tokens += GgufString(text);
    types += RawBytes<int32_t>(type);
    ++count;
  };
  add("<unk>", kUnknown);
  add("<s>", kControl);
  add("</s>", kControl);
  for (int byte = 0; byte < 256; ++byte)
    add(absl::StrFormat("<0x%02X>", byte), kByte);
  add("\u2581ok", kNormal);

  enum ValueType : uint8_t { kInt32 = 5, kFloat32, kString = 8, kArray };
  const auto array_of = [&](ValueType type, const std::string& items) {
    return RawBytes<uint32_t>(kArray) + RawBytes<uint32_t>(type) +
           RawBytes(count) + items;
  };
  file.keys["tokenizer.ggml.model"] =
      RawBytes<uint32_t>(kString) + GgufString("llama");
  file.keys["tokenizer.ggml.tokens"] = array_of(kString, tokens);
  file.keys["tokenizer.ggml.token_type"] = array_of(kInt32, types);
  file.keys["tokenizer.ggml.scores"] = array_of(kFloat32, Repeated(0.F, count));
  file.keys["llama.attention.layer_norm_rms_epsilon"] =
      RawBytes<uint32_t>(kFloat32) + RawBytes(1e-5F);
  return count;
}

}  // namespace

std::string TinyGgufBytes() {
  SampleGguf file = {.architecture = "llama"};
  file.SetText("general.architecture", "llama")
      .SetText("general.name", "Tiny")
      .Set("general.file_type", 1)
      .Set("block_count", kLayerCount)
      .Set("context_length", 8192)
      .Set("embedding_length", kWidth)
      .Set("feed_forward_length", kWidth)
      .Set("attention.head_count", 4)
      .Set("attention.head_count_kv", 2);
  const int64_t vocabulary = AddTokenizer(file);

  std::map<std::string, std::string> contents;
  const auto norm = [&](const std::string& name) {
    file.Tensor(name, {kWidth}, kGgmlF32);
    contents[name] = Repeated(1.F, kWidth);
  };
  // Its last `rows_of_ones` rows are ones, and the others zeros.
  const auto matrix = [&](const std::string& name, int64_t rows,
                          int64_t rows_of_ones = 0) {
    file.Tensor(name, {kWidth, rows}, kGgmlF16);
    contents[name] = std::string(2 * kWidth * (rows - rows_of_ones), '\0') +
                     Repeated(kHalfOne, kWidth * rows_of_ones);
  };
  matrix("token_embd.weight", vocabulary, vocabulary);
  matrix("output.weight", vocabulary, 1);
  norm("output_norm.weight");
  for (int layer = 0; layer < kLayerCount; ++layer) {
    const auto name = [&](const char* part) {
      return absl::StrCat("blk.", layer, ".", part, ".weight");
    };
    for (const char* part : {"attn_norm", "ffn_norm"}) norm(name(part));
    for (const char* part : {"attn_k", "attn_v"}) matrix(name(part), kKvWidth);
    for (const char* part :
         {"attn_q", "attn_output", "ffn_gate", "ffn_up", "ffn_down"})
      matrix(name(part), kWidth);
  }

  // A tensor's record ends in its offset, and the data is in the records'
  // order.
  std::string data;
  for (auto& [name, record] : file.tensors) {
    record.replace(record.size() - sizeof(uint64_t), sizeof(uint64_t),
                   RawBytes<uint64_t>(data.size()));
    data += Aligned(contents[name]);
  }
  return Aligned(file.Bytes()) + data;
}

}  // namespace fitmatrix
