// How many seeded random cases a test tries.

#ifndef FITMATRIX_TESTS_SUPPORT_ROUNDS_H_
#define FITMATRIX_TESTS_SUPPORT_ROUNDS_H_

namespace fitmatrix {

// A sanitizer makes each case about 20 times as slow, and needs only each path
// taken. The optimised build tries them all.
constexpr int Rounds(int count) {
#ifdef FITMATRIX_SANITIZED
  return count / 5;
#else
  return count;
#endif
}

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_SUPPORT_ROUNDS_H_
