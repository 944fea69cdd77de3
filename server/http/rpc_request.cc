#include "server/http/rpc_request.h"

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/type_resolver_util.h"
#include "server/core/parsed_size.h"
#include "server/http/query.h"

namespace fitmatrix {
namespace {

namespace protobuf = google::protobuf;

// A call's own state, with what the longest query could come to.
constexpr int64_t kBytesPerJsonCall = 64 << 10;
// The converter's copies of a body, and its note of each object in it.
constexpr int64_t kBytesPerJsonByte = 10;
constexpr int kMaxListDepth = 100;

absl::Status NotJsonOf(const protobuf::Descriptor& type,
                       absl::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("the body is not an ", type.name(), " in JSON: ", cause));
}

// The converter bounds how deep objects go but not lists, and takes 300 bytes
// for each level.
bool IsNestedTooDeep(absl::string_view json) {
  int depth = 0;
  char open_quote = 0;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (open_quote != 0) {
      if (c == '\\') ++i;
      if (c == open_quote) open_quote = 0;
    } else if (c == '"' || c == '\'') {
      open_quote = c;
    } else if (c == '[' && ++depth > kMaxListDepth) {
      return true;
    } else if (c == ']') {
      --depth;
    }
  }
  return false;
}

// Protobuf's own JSON parser takes this step too, and then parses the result
// whatever its size.
absl::StatusOr<std::string> WireOfJson(absl::string_view body,
                                       const protobuf::Descriptor& type) {
  static constexpr char kTypeHost[] = "type.googleapis.com";
  static protobuf::util::TypeResolver* const resolver =
      protobuf::util::NewTypeResolverForDescriptorPool(
          kTypeHost, protobuf::DescriptorPool::generated_pool());
  // A file that an editor or PowerShell saved may have a BOM or be UTF-16.
  ASSIGN_OR_RETURN(const std::string json, DecodeText(body));
  if (IsNestedTooDeep(json)) {
    return NotJsonOf(type, absl::StrCat("its lists are nested more than ",
                                        kMaxListDepth, " deep"));
  }
  std::string wire;
  const auto status = protobuf::util::JsonToBinaryString(
      resolver, absl::StrCat(kTypeHost, "/", type.full_name()), json, &wire);
  if (!status.ok()) return NotJsonOf(type, std::string(status.message()));
  return wire;
}

}  // namespace

absl::Status ReadRpcRequest(const HttpRequest& request, const Limits& limits,
                            MemoryLease& memory, protobuf::Message& message) {
  RETURN_IF_ERROR(memory.Resize(
      kBytesPerJsonCall + (kBytesPerJsonByte * std::ssize(request.body))));
  if (request.method == "GET") return ParseQuery(request.query, message);
  if (!request.query.empty()) {
    return absl::InvalidArgumentError(
        "a POST takes no query; put every field in its JSON body");
  }
  const protobuf::Descriptor& type = *message.GetDescriptor();
  ASSIGN_OR_RETURN(const std::string wire, WireOfJson(request.body, type));
  protobuf::io::ArrayInputStream bytes(wire.data(),
                                       static_cast<int>(wire.size()));
  ASSIGN_OR_RETURN(const int64_t parsed_bytes,
                   ParsedSize(type, bytes, limits.max_parse_growth_bytes()));
  RETURN_IF_ERROR(memory.Resize(kBytesPerJsonCall + parsed_bytes));
  return message.ParseFromString(wire)
             ? absl::OkStatus()
             : NotJsonOf(type, "some of its text is not UTF-8");
}

}  // namespace fitmatrix
