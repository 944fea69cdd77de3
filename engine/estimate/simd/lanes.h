// Structs of floats laid side by side, field by field, for vector code.

#ifndef FITMATRIX_ENGINE_ESTIMATE_SIMD_LANES_H_
#define FITMATRIX_ENGINE_ESTIMATE_SIMD_LANES_H_

#include <array>
#include <bit>
#include <cstddef>
#include <utility>

namespace fitmatrix {

// The floats in an AVX-512 register, or in two of AVX2's.
inline constexpr size_t kSimdWidth = 16;
inline constexpr size_t kSimdBytes = kSimdWidth * sizeof(float);

template <typename T>
using Simd = std::array<T, kSimdWidth>;

// The vectors that hold `count` lanes.
constexpr size_t VectorsFor(size_t count) {
  return (count + kSimdWidth - 1) / kSimdWidth;
}

// kSimdWidth of `Terms`, which holds nothing but floats.
template <typename Terms>
struct alignas(kSimdBytes) VectorOf {
  static constexpr size_t kFieldCount = sizeof(Terms) / sizeof(float);
  using Fields = std::array<float, kFieldCount>;

  // Lane 0 fills the vector, so that any padding holds numbers that make sense.
  void Set(size_t i, const Terms& terms) {
    const auto values = std::bit_cast<Fields>(terms);
    for (size_t field = 0; field < kFieldCount; ++field) {
      if (i == 0) fields[field].fill(values[field]);
      fields[field][i] = values[field];
    }
  }

  // Returns the member of lane `i` that is `kOffset` bytes in. In a vector loop
  // ask for one with no structs in it: GCC makes scalar copies of any other,
  // and of anything that is cast from an array.
  template <typename Part = Terms, size_t kOffset = 0>
  Part At(size_t i) const {
    constexpr size_t kFieldBytes = sizeof(float);
    constexpr size_t kFirst = kOffset / kFieldBytes;
    return [&]<size_t... kField>(std::index_sequence<kField...>) {
      return Part{fields[kFirst + kField][i]...};
    }(std::make_index_sequence<sizeof(Part) / kFieldBytes>());
  }

  // The whole of lane `i`, for scalar code.
  Terms Whole(size_t i) const {
    Fields values;
    for (size_t field = 0; field < kFieldCount; ++field)
      values[field] = fields[field][i];
    return std::bit_cast<Terms>(values);
  }

  std::array<Simd<float>, kFieldCount> fields;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ESTIMATE_SIMD_LANES_H_
