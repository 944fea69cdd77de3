#include "catalog/internal/validate.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/status.h"
#include "catalog/base/text_file.h"
#include "catalog/internal/complete.h"
#include "catalog/internal/field_limits.h"
#include "catalog/internal/references.h"
#include "catalog/internal/runtimes.h"
#include "catalog/speculation_methods.h"

namespace fitmatrix {
namespace {

// The engine keeps a table by each of the short lists for every model or
// device.
constexpr int kMaxModelsOrDevices = 20'000;
constexpr int kMaxAxisEntries = 64;
constexpr int kMaxRuleEntries = 256;

// Checks the entries that are not models or devices, once their fields are
// within limits.
class RuleChecker {
 public:
  explicit RuleChecker(const v1::CatalogFile& contents) : contents_(contents) {
    for (const v1::Architecture& architecture : contents.architectures()) {
      for (const std::string& backend : architecture.backends()) {
        if (!EntryWithId(backends_, backend)) backends_.push_back(backend);
      }
      if (!EntryWithId(generations_, architecture.generation())) {
        generations_.push_back(architecture.generation());
      }
    }
  }

  // Entries that their fields' limits say everything about.
  static absl::Status Check(const google::protobuf::Message& /*entry*/) {
    return absl::OkStatus();
  }

  absl::Status Check(const v1::TensorType& type) const {
    if (!type.unpack_constant().empty()) {
      RETURN_IF_ERROR(CheckReference("unpack_constant", type.unpack_constant(),
                                     contents_.speed_constants()));
    }
    if (type.block_size() == 0 && type.fallback_type().empty()) {
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(CheckReference("fallback_type", type.fallback_type(),
                                   contents_.tensor_types()));
    const v1::TensorType* next = &type;
    for (int i = 0; i < contents_.tensor_types_size(); ++i) {
      next = EntryWithId(contents_.tensor_types(), next->fallback_type());
      if (next == nullptr) return absl::OkStatus();
    }
    return BadField("fallback_type", "leads round in a circle");
  }

  absl::Status Check(const v1::Quant& quant) const {
    const auto unsafe = [](char c) {
      return !absl::ascii_isalnum(c) && c != '_' && c != '-' && c != '.';
    };
    if (std::ranges::any_of(quant.id(), unsafe)) {
      return BadField("id", "may hold only letters, digits, '_', '.' and '-'");
    }
    for (const v1::Encoding& encoding : quant.encodings()) {
      RETURN_IF_ERROR(CheckReference("encodings.base_type",
                                     encoding.base_type(),
                                     contents_.tensor_types()));
      for (const v1::MixRule& rule : encoding.rules()) {
        RETURN_IF_ERROR(CheckReference("encodings.rules.type", rule.type(),
                                       contents_.tensor_types()));
      }
    }
    for (const std::string& runtime : quant.default_runtimes()) {
      RETURN_IF_ERROR(
          CheckReference("default_runtimes", runtime, contents_.runtimes()));
    }
    return absl::OkStatus();
  }

  static absl::Status Check(const v1::Workload& workload) {
    const int used = workload.cached_tokens() + workload.prompt_tokens() +
                     workload.output_tokens();
    if (used > workload.context_tokens()) {
      return BadField("context_tokens",
                      absl::StrCat("must hold the cached, prompt and output "
                                   "tokens, which come to ",
                                   used));
    }
    if (workload.target_tokens_per_second() <
        workload.usable_tokens_per_second()) {
      return BadField("target_tokens_per_second",
                      "must be at least usable_tokens_per_second");
    }
    if (workload.target_ttft_ms() > workload.usable_ttft_ms()) {
      return BadField("target_ttft_ms", "must be at most usable_ttft_ms");
    }
    return CheckSlug(workload.id());
  }

  absl::Status Check(const v1::Runtime& runtime) const {
    if (runtime.has_rules() != runtime.engines().empty()) {
      return BadField("rules", "give either rules or engines, and not both");
    }
    for (const std::string& engine : runtime.engines()) {
      RETURN_IF_ERROR(CheckEngine("engines", engine));
    }
    RETURN_IF_ERROR(CheckMatches("hardware", runtime.hardware()));
    for (const v1::CacheSupport& cache : runtime.cache_types()) {
      RETURN_IF_ERROR(CheckReference("cache_types.id", cache.id(),
                                     contents_.cache_types()));
      RETURN_IF_ERROR(CheckMatches("cache_types.hardware", cache.hardware()));
    }
    for (const v1::QuantSupport& support : runtime.rules().quants()) {
      for (const std::string& quant : support.quants()) {
        RETURN_IF_ERROR(
            CheckReference("rules.quants.quants", quant, contents_.quants()));
      }
      RETURN_IF_ERROR(CheckMatches("rules.quants.native", support.native()));
      RETURN_IF_ERROR(
          CheckMatches("rules.quants.fallback", support.fallback()));
    }
    for (const v1::HeadroomRule& rule : runtime.rules().headroom()) {
      RETURN_IF_ERROR(CheckMatch("rules.headroom.match", rule.match()));
    }
    for (const v1::BatchLimits& rule : runtime.rules().server().limits()) {
      RETURN_IF_ERROR(CheckMatch("rules.server.limits.match", rule.match()));
    }
    for (const v1::KernelSlowdown& rule : runtime.rules().slowdowns()) {
      RETURN_IF_ERROR(CheckMatch("rules.slowdowns.match", rule.match()));
    }
    RETURN_IF_ERROR(CheckMatches("preferred_on", runtime.preferred_on()));
    for (const v1::ModelExclusion& exclusion : runtime.model_exclusions()) {
      RETURN_IF_ERROR(
          CheckMatches("model_exclusions.hardware", exclusion.hardware()));
    }
    for (const v1::Container& container : runtime.launch().containers()) {
      RETURN_IF_ERROR(CheckMatch("launch.containers.match", container.match()));
    }
    for (const v1::ModelRule& rule : runtime.model_rules()) {
      RETURN_IF_ERROR(Check(rule));
    }
    for (const v1::SpeculationSupport& support : runtime.speculation()) {
      if (!absl::c_linear_search(kSpeculationMethods, support.method())) {
        return BadField(
            "speculation.method",
            absl::StrCat(Quoted(support.method()), " is not one of ",
                         absl::StrJoin(kSpeculationMethods, ", ")));
      }
      for (const std::string& quant : support.draft_quants()) {
        RETURN_IF_ERROR(CheckReference("speculation.draft_quants", quant,
                                       contents_.quants()));
      }
    }
    const v1::Launch& launch = runtime.launch();
    for (const auto* table :
         {&launch.launcher(), &launch.flags(), &launch.variables()}) {
      for (const v1::LaunchFlag& flag : *table) {
        RETURN_IF_ERROR(CheckMatches("launch.flags.hardware", flag.hardware()));
      }
    }
    RETURN_IF_ERROR(CheckLaunch(runtime));
    return CheckSlug(runtime.id());
  }

  absl::Status Check(const v1::ModelRule& rule) const {
    if (rule.model_types().empty() && rule.gguf_architectures().empty()) {
      return BadField("model_rules", "needs model_types or gguf_architectures");
    }
    if (rule.cache_type().empty()) return absl::OkStatus();
    return CheckReference("model_rules.cache_type", rule.cache_type(),
                          contents_.cache_types());
  }

  absl::Status Check(const v1::MemoryRule& rule) const {
    return CheckMatch("match", rule.match());
  }

  absl::Status Check(const v1::NodeRule& rule) const {
    return CheckMatch("match", rule.match());
  }

  static absl::Status Check(const v1::Market& market) {
    for (const v1::HostClass& host : market.hosts()) {
      if (EntryWithId(market.hosts(), host.id()) != &host)
        return BadField("hosts.id", Quoted(host.id()) + " is used twice");
    }
    if (std::ranges::is_sorted(market.host_memory_sizes_gib())) {
      return absl::OkStatus();
    }
    return BadField("host_memory_sizes_gib",
                    "must be in order, the smallest first");
  }

  static absl::Status Check(const v1::Scoring& scoring) {
    for (int mode = v1::MODE_BALANCED; mode <= v1::Mode_MAX; ++mode) {
      if (std::ranges::count(scoring.modes(), mode, &v1::ModeWeights::mode) !=
          1) {
        return BadField(
            "modes", absl::StrCat("must have one entry for ",
                                  v1::Mode_Name(static_cast<v1::Mode>(mode))));
      }
    }
    for (const v1::ModeWeights& w : scoring.modes()) {
      if (w.quality() + w.fit() + w.speed() + w.memory() + w.stack() == 0) {
        return BadField("modes", "the weights of a mode cannot all be 0");
      }
    }
    if (!std::ranges::is_sorted(scoring.grades(), std::greater(),
                                &v1::GradeBand::min_score)) {
      return BadField("grades", "must be in order, the best first");
    }
    return absl::OkStatus();
  }

  static absl::Status Check(const v1::SpeedConstant& constant) {
    return CheckConstantValue("prior", constant, constant.prior());
  }

  absl::Status Check(const v1::Calibration& calibration) const {
    for (int i = 0; i < calibration.profiles_size(); ++i) {
      RETURN_IF_ERROR(CheckProfile(absl::StrCat("profiles[", i, "]."),
                                   calibration.profiles(i)));
    }
    const v1::Spreads& spreads = calibration.spreads();
    for (int i = 0; i < v1::Spreads::descriptor()->field_count(); ++i) {
      const auto* field = v1::Spreads::descriptor()->field(i);
      const double factor =
          v1::Spreads::GetReflection()->GetDouble(spreads, field);
      // The first release's calibrations have none of the later ones.
      if (factor == 0 && field->number() >= v1::Spreads::kTrafficFieldNumber)
        continue;
      if (factor < 1 || factor > 100) {
        return BadField(absl::StrCat("spreads.", field->name()),
                        absl::StrCat("must be from 1 to 100, not ", factor));
      }
    }
    return absl::OkStatus();
  }

 private:
  static absl::Status CheckConstantValue(absl::string_view path,
                                         const v1::SpeedConstant& constant,
                                         double value) {
    if (constant.max() == 0 || value <= constant.max()) return absl::OkStatus();
    return BadField(path, absl::StrCat(constant.name(), " can be at most ",
                                       constant.max(), ", not ", value));
  }

  absl::Status CheckProfile(const std::string& path,
                            const v1::SpeedProfile& profile) const {
    RETURN_IF_ERROR(CheckEngine(path + "engine", profile.engine()));
    if (!profile.backend().empty()) {
      RETURN_IF_ERROR(
          CheckReference(path + "backend", profile.backend(), backends_));
    }
    if (!profile.generation().empty()) {
      RETURN_IF_ERROR(CheckReference(path + "generation", profile.generation(),
                                     generations_));
    }
    const std::string constants = path + "constants";
    for (const auto& [name, value] : InKeyOrder(profile.constants())) {
      RETURN_IF_ERROR(
          CheckReference(constants, name, contents_.speed_constants()));
      RETURN_IF_ERROR(CheckConstantValue(
          constants, *EntryWithId(contents_.speed_constants(), name), value));
    }
    return absl::OkStatus();
  }

  absl::Status CheckEngine(absl::string_view path, absl::string_view id) const {
    RETURN_IF_ERROR(CheckReference(path, id, contents_.runtimes()));
    if (EntryWithId(contents_.runtimes(), id)->has_rules()) {
      return absl::OkStatus();
    }
    return BadField(path,
                    absl::StrCat(Quoted(id), " is a front end, not an engine"));
  }

  absl::Status CheckMatch(absl::string_view path,
                          const v1::HardwareMatch& match) const {
    for (const std::string& backend : match.backends()) {
      RETURN_IF_ERROR(
          CheckReference(absl::StrCat(path, ".backends"), backend, backends_));
    }
    for (const std::string& architecture : match.architectures()) {
      RETURN_IF_ERROR(CheckReference(absl::StrCat(path, ".architectures"),
                                     architecture, contents_.architectures()));
    }
    return absl::OkStatus();
  }

  absl::Status CheckMatches(
      absl::string_view path,
      const google::protobuf::RepeatedPtrField<v1::HardwareMatch>& all) const {
    for (const v1::HardwareMatch& match : all) {
      RETURN_IF_ERROR(CheckMatch(path, match));
    }
    return absl::OkStatus();
  }

  const v1::CatalogFile& contents_;
  std::vector<std::string> backends_;
  std::vector<std::string> generations_;
};

absl::Status CheckSectionSizes(const v1::CatalogFile& contents) {
  const google::protobuf::Descriptor& type = *v1::CatalogFile::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const auto* section = type.field(i);
    if (!section->is_repeated()) continue;
    int limit = kMaxRuleEntries;
    switch (section->number()) {
      case v1::CatalogFile::kModelsFieldNumber:
      case v1::CatalogFile::kHardwareFieldNumber:
      case v1::CatalogFile::kMachinesFieldNumber:
        limit = kMaxModelsOrDevices;
        break;
      case v1::CatalogFile::kQuantsFieldNumber:
      case v1::CatalogFile::kWorkloadsFieldNumber:
      case v1::CatalogFile::kRuntimesFieldNumber:
      case v1::CatalogFile::kCacheTypesFieldNumber:
        limit = kMaxAxisEntries;
        break;
      default:
        break;
    }
    const int count =
        v1::CatalogFile::GetReflection()->FieldSize(contents, section);
    if (count > limit) {
      return BadField(section->name(), absl::StrCat("there are ", count,
                                                    "; the limit is ", limit));
    }
  }
  return absl::OkStatus();
}

// Runs `check` on each of `entries`, after which it must have an id of its own.
template <typename Entries, typename Check>
absl::Status CheckSection(absl::string_view section, Entries& entries,
                          const Check& check) {
  absl::flat_hash_set<absl::string_view> ids;
  for (auto& entry : entries) {
    absl::Status status = check(entry);
    const absl::string_view id = EntryId(entry);
    if (status.ok() && (id.empty() || !ids.emplace(id).second)) {
      status = BadField("id", id.empty() ? "is required" : "is used twice");
    }
    if (!status.ok()) return InField(EntryLabel(section, id), status);
  }
  return absl::OkStatus();
}

absl::Status CheckRuleSections(const v1::CatalogFile& all) {
  const RuleChecker checker(all);
  const auto check = [&checker](const auto& entry) {
    RETURN_IF_ERROR(CheckFieldLimits(entry));
    return checker.Check(entry);
  };
  RETURN_IF_ERROR(CheckSection("architectures", all.architectures(), check));
  RETURN_IF_ERROR(
      CheckSection("speed_constants", all.speed_constants(), check));
  RETURN_IF_ERROR(CheckSection("tensor_types", all.tensor_types(), check));
  RETURN_IF_ERROR(CheckSection("cache_types", all.cache_types(), check));
  RETURN_IF_ERROR(CheckSection("runtimes", all.runtimes(), check));
  RETURN_IF_ERROR(CheckSection("quants", all.quants(), check));
  RETURN_IF_ERROR(CheckSection("workloads", all.workloads(), check));
  for (const v1::MemoryRule& rule : all.memory_rules()) {
    RETURN_IF_ERROR(InField("memory_rules", check(rule)));
  }
  RETURN_IF_ERROR(CheckSection("node_rules", all.node_rules(), check));
  RETURN_IF_ERROR(InField("market", check(all.market())));
  if (all.has_typical()) {
    RETURN_IF_ERROR(InField("typical", check(all.typical())));
  }
  if (all.has_scoring()) {
    RETURN_IF_ERROR(InField("scoring", check(all.scoring())));
  }
  if (all.has_calibration()) {
    RETURN_IF_ERROR(InField("calibration", check(all.calibration())));
  }
  return InField("quality_prior", check(all.quality_prior()));
}

}  // namespace

std::string EntryLabel(absl::string_view section, absl::string_view id) {
  return id.empty() ? std::string(section)
                    : absl::StrCat(section, " ", Quoted(id));
}

absl::Status ValidateAndComplete(v1::CatalogFile& contents) {
  RETURN_IF_ERROR(CheckSectionSizes(contents));
  RETURN_IF_ERROR(CheckRuleSections(contents));
  for (v1::Workload& workload : *contents.mutable_workloads()) {
    if (workload.name().empty()) workload.set_name(workload.id());
  }
  for (v1::Runtime& runtime : *contents.mutable_runtimes()) {
    CompleteRuntime(runtime);
  }
  RETURN_IF_ERROR(CheckSection(
      "models", *contents.mutable_models(),
      [&](v1::Model& model) { return CompleteModel(contents, model); }));
  return CheckSection(
      "hardware", *contents.mutable_hardware(),
      [&](v1::Hardware& device) { return CompleteHardware(contents, device); });
}

}  // namespace fitmatrix
