#include "engine/sweep/pareto.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace fitmatrix {
namespace {

class FrontierSink final : public KeySink {
 public:
  FrontierSink(const Grid& grid, const Query& query)
      : grid_(grid), query_(query), frontier_(query.rank_by) {}

  Key Add(absl::Span<const Key> keys) override {
    for (const Key& key : keys) {
      if (key.rank() >= kUnpricedRank) continue;
      const ComparedCost cost = query_.costs.CostAt(grid_, key.index);
      const std::scoped_lock lock(mutex_);
      frontier_.Add(key, cost);
    }
    return {.order = uint64_t{kUnpricedRank} << 32};
  }

  std::vector<Key> Take() override { return frontier_.Keys(); }

 private:
  const Grid& grid_;
  const Query& query_;
  std::mutex mutex_;
  PriceFrontier frontier_;  // Guarded by mutex_.
};

}  // namespace

void PriceFrontier::Add(const Key& key, const ComparedCost& cost) {
  if (cost.amount == 0) return;
  Key& best = best_by_price_.try_emplace({cost.doubted, cost.amount}, key)
                  .first->second;
  best = std::min(best, key);
}

std::vector<Key> PriceFrontier::Keys() const {
  std::vector<Key> frontier;
  double highest_price = 0;
  for (const auto& [tier_and_price, key] : best_by_price_) {
    const double price = tier_and_price.second;
    if (frontier.empty() ||
        (price > highest_price &&
         Worth(rank_by_, key) < Worth(rank_by_, frontier.back()))) {
      frontier.push_back(key);
      highest_price = price;
    }
  }
  return frontier;
}

std::unique_ptr<KeySink> KeepParetoFrontier(const Grid& grid,
                                            const Query& query) {
  return std::make_unique<FrontierSink>(grid, query);
}

}  // namespace fitmatrix
