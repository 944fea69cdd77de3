// Seeded choices, which repeat from run to run.

#ifndef FITMATRIX_TESTS_SUPPORT_RANDOM_CHOICES_H_
#define FITMATRIX_TESTS_SUPPORT_RANDOM_CHOICES_H_

#include <cstdint>
#include <initializer_list>
#include <random>

namespace fitmatrix {

class RandomChoices {
 public:
  explicit RandomChoices(uint32_t seed) : random_(seed) {}

  int Below(int count) { return static_cast<int>(random_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }

  template <typename T>
  T OneOf(std::initializer_list<T> values) {
    return values.begin()[Below(static_cast<int>(values.size()))];
  }

  template <typename Entries>
  const auto& EntryOf(const Entries& entries) {
    return entries[Below(static_cast<int>(entries.size()))];
  }

 protected:
  std::mt19937 random_;
};

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_RANDOM_CHOICES_H_
