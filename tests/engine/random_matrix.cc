#include "tests/engine/random_matrix.h"

#include <set>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "tests/engine/asking.h"

namespace fitmatrix {
namespace {

template <typename Entries>
void NameSome(Dice& dice, const Entries& entries, int most,
              google::protobuf::RepeatedPtrField<std::string>* names) {
  std::set<std::string> ids;
  for (int count = 1 + dice.Below(most); count > 0; --count) {
    const std::string& id = dice.EntryOf(entries).id();
    if (ids.insert(id).second) *names->Add() = id;
  }
}

// Sets some of the conditions on models, quants and machines.
void FilterEntries(Dice& dice, v1::EvaluateMatrixRequest& request) {
  v1::Filter& filter = *request.mutable_filter();
  const auto any_model = [&] {
    return ModelWithId(dice.EntryOf(request.models()));
  };
  if (dice.OneIn(6)) filter.add_exclude_models(any_model().id());
  if (dice.OneIn(6)) filter.add_exclude_families(any_model().family());
  if (dice.OneIn(12)) filter.add_licenses("Apache-2.0");
  if (dice.OneIn(12)) filter.add_capabilities(v1::CAPABILITY_TOOLS);
  if (dice.OneIn(12)) filter.set_min_parameter_count(3'000'000'000);
  if (dice.OneIn(12)) filter.set_max_parameter_count(100'000'000'000);
  if (dice.OneIn(4)) filter.add_exclude_quants(dice.EntryOf(request.quants()));
  if (dice.OneIn(3)) {
    for (const std::string& id :
         {dice.EntryOf(request.hardware()), std::string("rtx-3090-24gb"),
          std::string("twin-a"), std::string("machine-1")}) {
      filter.add_exclude_hardware(id);
    }
  }
  if (dice.OneIn(4)) filter.add_exclude_vendors(dice.OneOf({"amd", "APPLE"}));
  if (dice.OneIn(6)) filter.add_vendors("nvidia");
  if (dice.OneIn(8)) filter.add_segments(v1::SEGMENT_DATACENTER);
  if (dice.OneIn(6)) filter.set_max_power_watts(700);
}

}  // namespace

v1::EvaluateMatrixRequest RandomMatrix(Dice& dice) {
  const v1::CatalogFile& all = SharedCatalog()->contents();
  v1::EvaluateMatrixRequest request;
  NameSome(dice, all.models(), 4, request.mutable_models());
  // Neighbours in the catalog are often of one family.
  const int first = dice.Below(all.models_size() - 1);
  for (const int model : {first, first + 1}) {
    if (!absl::c_linear_search(request.models(), all.models(model).id()))
      request.add_models(all.models(model).id());
  }
  NameSome(dice, all.hardware(), 20, request.mutable_hardware());
  NameSome(dice, all.quants(), 4, request.mutable_quants());
  NameSome(dice, all.workloads(), 2, request.mutable_workloads());
  // Twins in everything but their ids make exact ties.
  for (const char* id : {"twin-a", "twin-b"}) {
    v1::Hardware& twin = *request.add_custom_hardware();
    twin = ParseText<v1::Hardware>(
        "memory_gib: 48 bandwidth_gb_per_second: 900 price_usd: 999");
    twin.set_id(id);
  }
  if (dice.OneIn(2)) {
    for (int count = 1 + dice.Below(20); count > 0; --count) {
      *request.add_machines() = dice.AnyMachine();
      request.mutable_machines()->rbegin()->set_id(
          absl::StrCat("machine-", count));
    }
  } else {
    request.add_device_counts(1);
    if (dice.OneIn(2)) request.add_device_counts(dice.OneOf({2, 3, 16}));
  }
  if (dice.OneIn(2)) *request.mutable_buyer() = dice.AnyBuyer();
  if (dice.OneIn(3)) *request.mutable_options() = dice.AnyOptions();
  request.set_rank_by(
      static_cast<v1::RankBy>(dice.Below(v1::RankBy_ARRAYSIZE)));
  for (int count = dice.OneOf({0, 0, 1, 2, 4}); count > 0; --count) {
    request.add_best_per(static_cast<v1::Axis>(1 + dice.Below(v1::Axis_MAX)));
  }
  v1::Filter& filter = *request.mutable_filter();
  if (dice.OneIn(4))
    filter.set_worst_fit(static_cast<v1::Fit>(dice.Below(v1::Fit_ARRAYSIZE)));
  if (dice.OneIn(6)) filter.set_min_decode_tokens_per_second(30);
  if (dice.OneIn(6)) filter.set_max_ttft_ms(2000);
  if (dice.OneIn(5))
    filter.set_max_price_usd(request.buyer().hourly() ? 0.3 : 1998);
  if (dice.OneIn(8)) filter.set_min_score(45);
  if (dice.OneIn(8)) filter.set_published_only(true);
  if (dice.OneIn(6)) filter.set_exclude_too_slow(true);
  if (dice.OneIn(3)) FilterEntries(dice, request);
  if (dice.OneIn(2)) request.set_limit(1 + dice.Below(12));
  request.set_pareto_only(dice.OneIn(4));
  return request;
}

}  // namespace fitmatrix
