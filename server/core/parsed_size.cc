#include "server/core/parsed_size.h"

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/message.h"
#include "google/protobuf/wire_format_lite.h"

namespace fitmatrix {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Wire = google::protobuf::internal::WireFormatLite;

// The allocator's header, and a place in a list that grows by doubling.
constexpr int64_t kBytesPerObject = 32;
constexpr int64_t kBytesPerNumber = 2 * sizeof(int64_t);
constexpr int64_t kBytesPerString = kBytesPerObject + sizeof(std::string);
// A map's entry, or a field that the type does not have, which is kept too.
constexpr int64_t kBytesPerNode = 2 * kBytesPerString;

// Follows the parser through the bytes, adding up what it would allocate.
class SizeScanner {
 public:
  SizeScanner(google::protobuf::io::ZeroCopyInputStream& wire,
              int64_t max_growth_bytes)
      : input_(&wire), max_growth_bytes_(max_growth_bytes) {}

  // Returns false at malformed bytes, and past the limit. `type` is null for
  // one that is not known.
  bool ScanMessage(const Descriptor* type, int depth) {
    while (const uint32_t tag = input_.ReadTag()) {
      if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_END_GROUP) return true;
      const FieldDescriptor* field =
          type == nullptr
              ? nullptr
              : type->FindFieldByNumber(Wire::GetTagFieldNumber(tag));
      if (depth == 0) top_field_ = field;
      if (!ScanField(field, tag, depth) || is_past_limit()) return false;
    }
    return true;
  }

  bool is_past_limit() const { return growth_bytes_ > max_growth_bytes_; }
  int64_t bytes() const { return growth_bytes_ + input_.CurrentPosition(); }
  // The field of the request that was read last, or null if it is not known.
  const FieldDescriptor* top_field() const { return top_field_; }

 private:
  bool ScanField(const FieldDescriptor* field, uint32_t tag, int depth) {
    const Wire::WireType found = Wire::GetTagWireType(tag);
    const bool has_length = found == Wire::WIRETYPE_LENGTH_DELIMITED;
    const bool is_packed =
        field != nullptr && field->is_packable() && has_length;
    const bool is_known =
        field != nullptr &&
        (is_packed ||
         found == Wire::WireTypeForFieldType(
                      static_cast<Wire::FieldType>(field->type())));

    if (!is_known) growth_bytes_ += kBytesPerNode;
    if (depth > input_.GetDefaultRecursionLimit()) return false;
    if (found == Wire::WIRETYPE_START_GROUP)
      return ScanMessage(nullptr, depth + 1);
    if (!has_length) {
      if (is_known && field->is_repeated()) growth_bytes_ += kBytesPerNumber;
      return Wire::SkipField(&input_, tag);
    }
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    if (is_known && field->message_type() != nullptr) {
      growth_bytes_ += field->is_map() ? kBytesPerNode
                                       : BytesOfEmpty(*field->message_type());
      const auto outer = input_.PushLimit(length);
      const bool is_whole = ScanMessage(field->message_type(), depth + 1);
      input_.PopLimit(outer);
      return is_whole;
    }
    const int start = input_.CurrentPosition();
    const bool is_whole = input_.Skip(length);
    const int64_t skipped = input_.CurrentPosition() - start;
    // A packed number of 4 bytes may take only one.
    growth_bytes_ +=
        is_packed ? skipped * kBytesPerNumber / 2 : kBytesPerString;
    return is_whole;
  }

  int64_t BytesOfEmpty(const Descriptor& type) {
    int64_t& bytes = empty_bytes_[&type];
    if (bytes == 0) {
      bytes = kBytesPerObject +
              static_cast<int64_t>(
                  google::protobuf::MessageFactory::generated_factory()
                      ->GetPrototype(&type)
                      ->SpaceUsedLong());
    }
    return bytes;
  }

  google::protobuf::io::CodedInputStream input_;
  const int64_t max_growth_bytes_;
  int64_t growth_bytes_ = 0;
  const FieldDescriptor* top_field_ = nullptr;
  absl::flat_hash_map<const Descriptor*, int64_t> empty_bytes_;
};

}  // namespace

absl::StatusOr<int64_t> ParsedSize(
    const Descriptor& type, google::protobuf::io::ZeroCopyInputStream& wire,
    int64_t max_growth_bytes) {
  SizeScanner scanner(wire, max_growth_bytes);
  scanner.ScanMessage(&type, 0);
  if (!scanner.is_past_limit()) return scanner.bytes();
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s: there are so many entries that reading them would take over %d MiB, "
      "the most that max_request_bytes allows; leave out the empty ones, or "
      "split the request",
      scanner.top_field() != nullptr ? scanner.top_field()->name()
                                     : "unknown fields",
      max_growth_bytes >> 20));
}

}  // namespace fitmatrix
