// Seeded random choices over the built-in catalog.

#ifndef FITMATRIX_TESTS_ENGINE_RANDOM_REQUESTS_H_
#define FITMATRIX_TESTS_ENGINE_RANDOM_REQUESTS_H_

#include <string>

#include "tests/engine/asking.h"
#include "tests/support/random_choices.h"

namespace fitmatrix {

class Dice : public RandomChoices {
 public:
  using RandomChoices::RandomChoices;

  v1::Options AnyOptions() {
    v1::Options options;
    options.set_mode(static_cast<v1::Mode>(Below(v1::Mode_ARRAYSIZE)));
    if (OneIn(4))
      options.set_runtime(EntryOf(SharedCatalog()->contents().runtimes()).id());
    if (OneIn(8)) options.set_backend(OneOf({"vulkan", "cuda"}));
    if (OneIn(3)) options.set_context_tokens(OneOf({2, 3000, 40000}));
    if (OneIn(5)) options.set_kv_cache_type(OneOf({"q8_0", "q4_0", "fp8"}));
    if (OneIn(8)) options.set_flash_attention(false);
    if (OneIn(3)) options.set_concurrency(OneOf({2, 8, 500}));
    if (OneIn(8)) options.set_gpu_layers(OneOf({0, 1, 20, 999}));
    if (OneIn(8)) options.set_cpu_moe_layers(OneOf({0, 10, 999}));
    if (OneIn(4)) options.set_host_memory_gib(OneOf({0, 16, 1000}));
    if (OneIn(4)) options.set_reserved_memory_gib(OneOf({0.75, 20.0}));
    if (OneIn(5)) options.set_micro_batch_tokens(OneOf({16, 512, 8192}));
    if (OneIn(6)) {
      v1::Traffic& traffic = *options.mutable_traffic();
      traffic.set_requests_per_second(OneOf({0.0, 0.01, 2.0, 1e4}));
      traffic.set_length_spread(OneOf({0.0, 0.5}));
      traffic.set_requests_per_user(OneOf({0, 1, 10}));
      traffic.set_max_running_requests(OneOf({0, 0, 1, 300}));
    }
    if (OneIn(10)) options.set_memory_utilization(OneOf({0.3, 1.0}));
    if (OneIn(10)) options.set_image_count(1);
    if (options.image_count() > 0) options.set_image_tokens(1);
    if (OneIn(8)) {
      v1::Speculation& speculation = *options.mutable_speculation();
      speculation.set_draft_model(OneOf({"", "qwen3-0.6b"}));
      speculation.set_draft_tokens(OneOf({0, 1, 16}));
    }
    return options;
  }

  // Like or unlike cards, with or without a host and a price; or now and then a
  // host alone, or any device at all.
  v1::Machine AnyMachine() {
    v1::Machine machine;
    if (OneIn(8)) {
      machine.add_devices()->set_hardware(
          EntryOf(SharedCatalog()->contents().hardware()).id());
      return machine;
    }
    for (int groups = OneOf({0, 1, 1, 1, 2, 2, 2, 3}); groups > 0; --groups) {
      v1::DeviceGroup& group = *machine.add_devices();
      group.set_hardware(
          OneOf({"rtx-3090-24gb", "rtx-3060-12gb", "rtx-5090-32gb", "p40-24gb",
                 "gtx-1050-ti-4gb", "rx-7900-xtx-24gb", "h100-sxm-80gb",
                 "l40s-48gb", "mi300x-192gb", "rtx-4090-laptop-16gb"}));
      group.set_count(OneOf({1, 1, 1, 2, 2, 5}));
      if (OneIn(6)) group.set_pcie_lane_count(4);
    }
    if (machine.devices().empty() || OneIn(2))
      machine.mutable_host()->set_memory_gib(OneOf({16, 64, 256}));
    if (OneIn(4))
      machine.mutable_host()->set_bandwidth_gb_per_second(OneOf({50, 200}));
    if (OneIn(3)) machine.set_price(OneOf({999, 2500}));
    if (!machine.devices().empty() && OneIn(4))
      machine.set_price_kind(v1::PRICE_KIND_CARD);
    if (OneIn(6)) machine.set_price_per_hour(0.5);
    return machine;
  }

  v1::Buyer AnyBuyer() {
    v1::Buyer buyer;
    buyer.set_whole_machine(OneIn(2));
    buyer.set_hourly(OneIn(5));
    buyer.set_new_only(OneIn(5));
    buyer.set_trust_outdated_prices(OneIn(4));
    if (OneIn(8)) buyer.set_currency("eur");
    return buyer;
  }
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_ENGINE_RANDOM_REQUESTS_H_
