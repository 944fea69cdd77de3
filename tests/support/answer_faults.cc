#include "tests/support/answer_faults.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "catalog/base/text_file.h"
#include "engine/estimate/figures.h"
#include "fitmatrix/v1/fit_service.pb.h"
#include "re2/re2.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::Descriptor;
using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;

// Whether `text` starts like "machines[0].host.memory_gib: ".
bool StartsWithPathIn(const Descriptor* type, std::string text) {
  static const RE2 subscript(R"(\[(\d+|"(\\.|[^"\\])*")\])");
  RE2::GlobalReplace(&text, subscript, "");
  text = text.substr(0, text.find(": "));
  for (const absl::string_view step : absl::StrSplit(text, '.')) {
    if (type == nullptr) return false;
    const FieldDescriptor* field = type->FindFieldByName(std::string(step));
    if (field == nullptr) return false;
    type = field->message_type();
  }
  return true;
}

bool HasWord(absl::string_view text, absl::string_view word) {
  for (size_t at = text.find(word); at != absl::string_view::npos;
       at = text.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !absl::ascii_isalpha(text[at - 1])) &&
        (end == text.size() || !absl::ascii_isalpha(text[end]))) {
      return true;
    }
  }
  return false;
}

// The engine works in floats.
bool IsAtMost(double value, double most) { return value <= most * (1 + 1e-4); }

const char* FaultInRun(const v1::Evaluation& cell) {
  const v1::Speed& speed = cell.speed();
  const double decode = speed.decode_tokens_per_second();
  if (decode == 0 || speed.prefill_tokens_per_second() == 0 ||
      speed.ttft_ms() == 0) {
    return "it runs, with a speed or a wait of 0";
  }
  if (speed.decode_low_tokens_per_second() > decode ||
      speed.decode_high_tokens_per_second() < decode) {
    return "decode is outside its own range";
  }
  if ((cell.fit() == v1::FIT_OFFLOAD) != (cell.memory().offloaded_gib() > 0))
    return "the fit and offloaded_gib disagree";
  for (const v1::DeviceShare& device : cell.devices()) {
    if (!IsAtMost(device.required_gib(),
                  device.available_gib() + device.headroom_gib()))
      return "a device holds more than it has";
  }
  if (cell.has_serving() != cell.options().has_traffic())
    return "traffic and serving disagree";
  const v1::Serving& serving = cell.serving();
  constexpr double kLongestWaitMs = 3'600'000;
  if (!IsAtMost(std::max(serving.ttft_ms(), serving.ttft_p95_ms()),
                kLongestWaitMs))
    return "a wait is past an hour";
  if (!IsAtMost(serving.running_request_count(),
                serving.max_running_request_count()))
    return "more requests run than can";
  const double rate = cell.options().traffic().requests_per_second();
  if (rate > 0 && !IsAtMost(serving.requests_per_second(), rate))
    return "more requests are completed than arrive";
  return "";
}

const char* FaultInEvaluation(const v1::Evaluation& cell) {
  const bool runs = Runs(cell.fit());
  if (cell.fit() == v1::FIT_UNSPECIFIED ||
      cell.verdict() == v1::VERDICT_UNSPECIFIED)
    return "it has no fit or no verdict";
  if (cell.has_speed() != runs || cell.reason().message().empty() != runs ||
      cell.has_memory() == (cell.fit() == v1::FIT_UNSUPPORTED)) {
    return "its parts do not suit its fit";
  }
  if (cell.score() > (runs ? 100 : 0)) return "the score is out of range";
  const v1::Memory& memory = cell.memory();
  const double parts_gib = memory.weights_gib() + memory.kv_cache_gib() +
                           memory.runtime_gib() + memory.headroom_gib();
  if (!IsAtMost(parts_gib, memory.required_gib()) ||
      !IsAtMost(memory.required_gib(), parts_gib)) {
    return "the parts of memory do not add up";
  }
  return runs ? FaultInRun(cell) : "";
}

std::string FaultInNumber(double value, const FieldDescriptor& field) {
  const bool is_score = field.containing_type() == v1::ScoreParts::descriptor();
  const bool is_sound =
      std::isfinite(value) && (!is_score || IsAtMost(value, 100)) &&
      (value >= 0 || absl::StrContains(field.name(), "_difference_"));
  return is_sound ? "" : absl::StrCat(" is ", value);
}

std::string FaultInText(const std::string& text, const Message& request) {
  if (!IsUtf8(text)) return " is not UTF-8";
  for (const absl::string_view word : {"nan", "inf"}) {
    if (HasWord(text, word) &&
        !absl::StrContains(absl::AsciiStrToLower(request.SerializeAsString()),
                           word)) {
      return " says: " + text;
    }
  }
  return "";
}

// `item` is an index into a repeated field, or -1.
std::string FaultInValue(const Message& message, const FieldDescriptor* field,
                         int item, const Message& request) {
  using R = google::protobuf::Reflection;
  const R& read = *message.GetReflection();
  const auto value = [&](auto get, auto get_item) {
    return item < 0 ? (read.*get)(message, field)
                    : (read.*get_item)(message, field, item);
  };
  switch (field->type()) {
    case FieldDescriptor::TYPE_DOUBLE:
      return FaultInNumber(value(&R::GetDouble, &R::GetRepeatedDouble), *field);
    case FieldDescriptor::TYPE_INT32:
      return FaultInNumber(value(&R::GetInt32, &R::GetRepeatedInt32), *field);
    case FieldDescriptor::TYPE_INT64:
      return value(&R::GetInt64, &R::GetRepeatedInt64) < 0 ? " is negative"
                                                           : "";
    case FieldDescriptor::TYPE_ENUM:
      return field->enum_type()->FindValueByNumber(
                 value(&R::GetEnumValue, &R::GetRepeatedEnumValue)) == nullptr
                 ? " is unknown"
                 : "";
    case FieldDescriptor::TYPE_STRING:
      // A token is random letters.
      if (field->name() == "resume_token") return "";
      return FaultInText(value(&R::GetString, &R::GetRepeatedString), request);
    case FieldDescriptor::TYPE_MESSAGE: {
      const Message& part = item < 0
                                ? read.GetMessage(message, field)
                                : read.GetRepeatedMessage(message, field, item);
      if (const std::string fault = FaultInAnswer(part, request);
          !fault.empty())
        return "." + fault;
      // The rule of thumb fills only a few of the fields.
      if (field->message_type() != v1::Evaluation::descriptor() ||
          field->name() == "rule_of_thumb")
        return "";
      const std::string fault =
          FaultInEvaluation(static_cast<const v1::Evaluation&>(part));
      return fault.empty()
                 ? ""
                 : absl::StrCat(": ", fault, ": ", part.ShortDebugString());
    }
    default:
      return "";
  }
}

}  // namespace

std::string FaultInErrorText(const absl::Status& status) {
  const bool is_clean =
      IsUtf8(status.message()) &&
      std::ranges::none_of(status.message(), absl::ascii_iscntrl);
  return is_clean ? "" : "an error is not one line: " + status.ToString();
}

std::string FaultInRefusal(const absl::Status& status,
                           const Descriptor& request_type) {
  if (!absl::IsInvalidArgument(status) && !absl::IsNotFound(status))
    return "an error does not blame the request: " + status.ToString();
  const std::string text(status.message());
  if (!StartsWithPathIn(&request_type, text) &&
      !absl::StrContains(text, "the limit max_")) {
    return "an error names no field: " + status.ToString();
  }
  return FaultInErrorText(status);
}

std::string FaultInAnswer(const Message& answer, const Message& request) {
  const google::protobuf::Reflection& read = *answer.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  read.ListFields(answer, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool is_list = field->is_repeated();
    const int count = is_list ? read.FieldSize(answer, field) : 1;
    for (int i = 0; i < count; ++i) {
      const std::string fault =
          FaultInValue(answer, field, is_list ? i : -1, request);
      if (!fault.empty()) return field->name() + fault;
    }
  }
  return "";
}

}  // namespace fitmatrix
