#include "tests/support/request_mutator.h"

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "catalog/base/fields.h"
#include "engine/sweep/columns/column_path.h"

namespace fitmatrix {
namespace {

using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;
using ::google::protobuf::Reflection;

// Adds `message`, and every message that is set within it.
void ListMessages(Message* message, std::vector<Message*>& all) {
  all.push_back(message);
  const Reflection& r = *message->GetReflection();
  std::vector<const FieldDescriptor*> fields;
  r.ListFields(*message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr || field->is_map()) continue;
    if (!field->is_repeated()) {
      ListMessages(r.MutableMessage(message, field), all);
      continue;
    }
    for (int i = 0; i < r.FieldSize(*message, field); ++i)
      ListMessages(r.MutableRepeatedMessage(message, field, i), all);
  }
}

// NaN gives the least.
template <typename Integer>
Integer NearestInteger(double value) {
  using Range = std::numeric_limits<Integer>;
  if (value >= static_cast<double>(Range::max())) return Range::max();
  return value > static_cast<double>(Range::min()) ? static_cast<Integer>(value)
                                                   : Range::min();
}

}  // namespace

void RequestMutator::ChangeFields(Message* request) {
  for (int left = Below(3); left >= 0; --left) {
    std::vector<Message*> all;
    ListMessages(request, all);
    ChangeOwnField(OneIn(4) ? request : EntryOf(all));
  }
}

void RequestMutator::ChangeOwnField(Message* message) {
  const google::protobuf::Descriptor& type = *message->GetDescriptor();
  const FieldDescriptor* field = type.field(Below(type.field_count()));
  const Reflection& r = *message->GetReflection();
  if (OneIn(8)) {
    r.ClearField(message, field);
    return;
  }
  const auto put = [&](auto set, auto add, auto value) {
    (r.*(field->is_repeated() ? add : set))(message, field, value);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return put(&Reflection::SetInt32, &Reflection::AddInt32,
                 NearestInteger<int32_t>(NumberFor(*field)));
    case FieldDescriptor::CPPTYPE_INT64:
      return put(&Reflection::SetInt64, &Reflection::AddInt64,
                 NearestInteger<int64_t>(NumberFor(*field)));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return put(&Reflection::SetDouble, &Reflection::AddDouble,
                 NumberFor(*field));
    case FieldDescriptor::CPPTYPE_BOOL:
      return put(&Reflection::SetBool, &Reflection::AddBool, !OneIn(3));
    case FieldDescriptor::CPPTYPE_ENUM: {
      const int count = field->enum_type()->value_count();
      return put(&Reflection::SetEnumValue, &Reflection::AddEnumValue,
                 OneIn(6) ? OneOf({-1, count, INT32_MAX}) : Below(count));
    }
    case FieldDescriptor::CPPTYPE_STRING:
      return field->is_repeated()
                 ? r.AddString(message, field, TextFor(*field))
                 : r.SetString(message, field, TextFor(*field));
    case FieldDescriptor::CPPTYPE_MESSAGE: {
      if (!field->is_repeated())
        return ChangeOwnField(r.MutableMessage(message, field));
      // An empty entry is seldom valid, so a new one starts as another's copy.
      const int size = r.FieldSize(*message, field);
      Message* added = r.AddMessage(message, field);
      if (size > 0)
        added->CopyFrom(r.GetRepeatedMessage(*message, field, Below(size)));
      return ChangeOwnField(added);
    }
    default:
      std::cerr << "RequestMutator has no values for " << field->full_name();
      std::abort();
  }
}

void RequestMutator::ChangeBytes(std::string* bytes) {
  const int size = static_cast<int>(bytes->size());
  switch (size == 0 ? 2 : Below(3)) {
    case 0:
      (*bytes)[Below(size)] = static_cast<char>(Below(256));
      break;
    case 1:
      bytes->resize(Below(size));
      break;
    default:
      for (int i = Below(20); i >= 0; --i)
        bytes->push_back(static_cast<char>(Below(256)));
  }
}

double RequestMutator::NumberFor(const FieldDescriptor& field) {
  const v1::FieldSpec& spec = SpecOf(field);
  switch (Below(8)) {
    case 0:
      return OneOf<double>({0, -0.0, -1, 5e-324, 1e-300, 1e300, -1e300,
                            HUGE_VAL, -HUGE_VAL, std::nan("")});
    case 1:
    case 2:
      if (spec.max() > 0 && !OneIn(3)) return OneOf({spec.min(), spec.max()});
      // The limits that no spec declares are such powers.
      return OneIn(2) ? std::pow(10, Below(20) - 4)
                      : std::pow(2, Below(31) - 3);
    default:
      return UsualNumberFor(field);
  }
}

double RequestMutator::UsualNumberFor(const FieldDescriptor& field) {
  const auto says = [&](absl::string_view word) {
    return absl::StrContains(field.name(), word);
  };
  if (SpecOf(field).max() == 1) return OneOf({0.05, 0.5, 0.9});
  if (says("gb_per_second")) return OneOf({25, 90, 900, 8000});
  if (says("per_second")) return OneOf({0.01, 2.0, 40.0, 3000.0});
  if (says("_tokens") && SpecOf(field).max() != 64)
    return OneOf({16, 512, 4096, 32768});
  if (says("_gib")) return OneOf({0.5, 8.0, 24.0, 80.0, 512.0});
  if (says("parameter_count") || says("_bytes"))
    return OneOf({5e8, 3e9, 7e10, 7e11});
  if (says("_ms")) return OneOf({200, 2000, 60000});
  if (says("price") || says("cost")) return OneOf({0.5, 999.0, 30000.0});
  if (says("_size") || says("_watts")) return OneOf({64, 128, 4096});
  return OneOf({1, 2, 2, 3, 4, 8, 16, 64});
}

std::string RequestMutator::TextFor(const FieldDescriptor& field) {
  if (!OneIn(6)) return UsualTextFor(field.name());
  return OneOf<std::string>({"", " ", "Q8_0", "t4-16gb", "RTX 4060 Ti",
                             "2024-13", "%s\n'\"", "\xf0\x9f\xa6\x99",
                             std::string(1, '\0'), std::string(256, '-'),
                             std::string(5'000, 'a')});
}

std::string RequestMutator::UsualTextFor(const std::string& field_name) {
  const auto says = [&](absl::string_view word) {
    return absl::StrContains(field_name, word);
  };
  if (field_name == "model_type")
    return EntryOf(catalog_.models()).model_type();
  if (says("model") || says("repo") || says("location") || says("path"))
    return AnyModelName();
  if (says("hardware")) return AnyHardwareName();
  if (says("processor")) return OneOf({"Ryzen 5 5600X", "Xeon", "RTX 4090"});
  if (says("quant")) return EntryOf(catalog_.quants()).id();
  if (says("workload")) return EntryOf(catalog_.workloads()).id();
  if (says("runtime")) return EntryOf(catalog_.runtimes()).id();
  if (says("architecture")) return EntryOf(catalog_.architectures()).id();
  if (says("cache_type")) return EntryOf(catalog_.cache_types()).id();
  if (says("famil")) return EntryOf(catalog_.models()).family();
  if (says("vendor")) return EntryOf(catalog_.hardware()).vendor();
  if (says("columns")) return EntryOf(AllColumnPaths()).name;
  if (says("backend")) return OneOf({"cuda", "rocm", "vulkan", "metal", "cpu"});
  if (says("method")) return OneOf({"mtp", "draft"});
  if (says("currency")) return OneOf({"USD", "eur", "JPY"});
  if (says("license")) return OneOf({"mit", "apache-2.0"});
  if (says("capability")) return OneOf({"6.1", "9.0", "gfx1100"});
  if (says("_date")) return OneOf({"2019", "2026-06", "0000-01-01", "9999"});
  return OneOf({"mine", "Another one", "t4-16gb", "qwen3-8b"});
}

std::string RequestMutator::AnyModelName() {
  const v1::Model& model = EntryOf(catalog_.models());
  const std::string quant =
      OneIn(2) ? EntryOf(catalog_.quants()).id()
               : OneOf({"4bit", "MLX-6bit", "GPTQ-Int8", "exl2-4.65bpw", "Q4_1",
                        "qat", "bnb-4bit", "w8a8", "latest", "99999999999bit"});
  const std::string& repo = model.hf_repo();
  switch (Below(8)) {
    case 0:
      return model.name();
    case 1:
      return repo;
    case 2:
      return absl::StrCat(repo, "-", quant);
    case 3:
      return absl::StrCat("hf.co/", repo, "-GGUF:", quant);
    case 4: {
      const char* folder =
          OneOf({"", "/models/", "https://huggingface.co/a/b-GGUF/blob/main/"});
      return absl::StrCat(folder, repo.substr(repo.find('/') + 1), "-", quant,
                          OneOf({".gguf", "-00002-of-00003.gguf"}));
    }
    case 5:
      if (model.artifacts().empty()) return model.id();
      return absl::StrReplaceAll(EntryOf(model.artifacts()).location(),
                                 {{"{quant}", quant}});
    default:
      return model.id();
  }
}

std::string RequestMutator::AnyDeviceName() {
  const v1::Hardware& device = EntryOf(catalog_.hardware());
  // Most pairs of devices cannot share a machine, and these can.
  if (OneIn(2)) return OneOf({"RTX 3090", "p40", "RTX 3060 12GB", "L40S"});
  return OneIn(2) ? device.id() : device.name();
}

std::string RequestMutator::AnyHardwareName() {
  if (OneIn(8)) return EntryOf(catalog_.machines()).id();
  std::string name =
      OneIn(4) ? OneOf({"2x ", "dual ", "8 × ", "64x ", "0x ", "99999999999x "})
               : "";
  name += AnyDeviceName();
  while (OneIn(4)) {
    name += OneOf({" + ", ", ", " with "});
    name += OneIn(2) ? AnyDeviceName()
                     : OneOf({"64GB RAM", "2x32GB DDR5", "24GB VRAM", "0GB RAM",
                              "99999TB RAM", "Ryzen 5 5600X", "no GPU"});
  }
  return name;
}

}  // namespace fitmatrix
