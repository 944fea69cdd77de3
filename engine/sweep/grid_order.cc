// The grid is cut into blocks, each with a list of the places in it that were
// found. The last block is dropped whenever those before it hold enough.

#include "engine/sweep/grid_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace fitmatrix {
namespace {

constexpr int kBlockBits = 16;

// Puts distinct places in order.
void SortPlaces(std::vector<uint16_t>& places) {
  std::array<uint64_t, (1 << kBlockBits) / 64> words = {};
  for (const uint16_t place : places) {
    words[place / 64] |= uint64_t{1} << (place % 64);
  }
  auto next = places.begin();
  for (size_t i = 0; i < words.size(); ++i) {
    for (uint64_t word = words[i]; word != 0; word &= word - 1) {
      *next++ = static_cast<uint16_t>((64 * i) + std::countr_zero(word));
    }
  }
}

class FirstInGridOrder final : public KeySink {
 public:
  FirstInGridOrder(int64_t cell_count, size_t count)
      : count_(count), blocks_((cell_count >> kBlockBits) + 1) {}

  Key Add(absl::Span<const Key> keys) override {
    const std::scoped_lock lock(mutex_);
    for (const Key& key : keys) {
      const uint64_t block = key.index >> kBlockBits;
      if (block >= blocks_.size()) continue;
      blocks_[block].push_back(static_cast<uint16_t>(key.index));
      ++held_count_;
    }
    while (!blocks_.empty() && held_count_ - blocks_.back().size() >= count_) {
      held_count_ -= blocks_.back().size();
      blocks_.pop_back();
    }
    return {.index = blocks_.size() << kBlockBits};
  }

  std::vector<Key> Take() override {
    std::vector<Key> keys;
    keys.reserve(held_count_);
    for (uint64_t block = 0; block < blocks_.size(); ++block) {
      if (blocks_[block].empty()) continue;
      SortPlaces(blocks_[block]);
      for (const uint16_t place : blocks_[block]) {
        keys.push_back({.index = (block << kBlockBits) | place});
      }
    }
    keys.resize(std::min(keys.size(), count_));
    return keys;
  }

 private:
  const size_t count_;
  std::mutex mutex_;
  std::vector<std::vector<uint16_t>> blocks_;  // Guarded by mutex_.
  size_t held_count_ = 0;                      // Guarded by mutex_.
};

}  // namespace

std::unique_ptr<KeySink> KeepFirstInGridOrder(int64_t cell_count,
                                              size_t count) {
  return std::make_unique<FirstInGridOrder>(cell_count, count);
}

}  // namespace fitmatrix
