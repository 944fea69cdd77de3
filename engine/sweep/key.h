// All that a sweep keeps of a cell. Sending a row costs a hundred times more
// than computing it, so rows are built from their keys only when they are sent.

#ifndef FITMATRIX_ENGINE_SWEEP_KEY_H_
#define FITMATRIX_ENGINE_SWEEP_KEY_H_

#include <bit>
#include <compare>
#include <cstdint>
#include <limits>

namespace fitmatrix {

// Better cells have smaller keys. No two cells share an index, so the order is
// total, and the same on any number of threads.
struct Key {
  // The ranked value in the high half, and the score in the low half. The score
  // matters: every cell on one device has the same price, and that tie must go
  // to the best quant.
  uint64_t order = 0;
  uint64_t index = 0;  // In the grid.

  uint32_t rank() const { return static_cast<uint32_t>(order >> 32); }
  uint32_t score_rank() const { return static_cast<uint32_t>(order); }

  friend auto operator<=>(const Key&, const Key&) = default;
};

// After every cell's key.
inline constexpr Key kLastKey = {.order = std::numeric_limits<uint64_t>::max(),
                                 .index = std::numeric_limits<uint64_t>::max()};

// Added to a rank that rests on an outdated price, to put it after all that do
// not.
inline constexpr uint32_t kOutdatedTier = 0x8000'0000;

// Ranks that come after every number's, in either tier.
inline constexpr uint32_t kUnpricedRank = 0xFFFF'FFF0;
inline constexpr uint32_t kTooLargeRank = kUnpricedRank + 1;
inline constexpr uint32_t kUnsupportedRank = kUnpricedRank + 2;
inline constexpr uint32_t kFilteredRank = 0xFFFF'FFFF;

// The bits of a float that is not negative sort as it does.
inline uint32_t LowestFirst(float value) {
  return std::bit_cast<uint32_t>(value);
}
inline uint32_t HighestFirst(float value) {
  return 0x7FFF'FFFFU - LowestFirst(value);
}

// Their inverses.
inline float FromLowestFirst(uint32_t rank) {
  return std::bit_cast<float>(rank);
}
inline float FromHighestFirst(uint32_t rank) {
  return FromLowestFirst(0x7FFF'FFFFU - rank);
}

inline uint64_t OrderOf(uint32_t rank, float score) {
  return (uint64_t{rank} << 32) | HighestFirst(score);
}

// The greatest order that has `rank`.
inline uint64_t LastOrderOf(uint32_t rank) {
  return (uint64_t{rank} << 32) | std::numeric_limits<uint32_t>::max();
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_KEY_H_
