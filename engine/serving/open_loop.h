// A service's load: requests that arrive at random, whatever became of the
// others.

#ifndef FITMATRIX_ENGINE_SERVING_OPEN_LOOP_H_
#define FITMATRIX_ENGINE_SERVING_OPEN_LOOP_H_

#include <vector>

#include "engine/serving/cycle.h"
#include "engine/serving/replica.h"

namespace fitmatrix {

// Solves one replica at any rate, and keeps what the rates share. Not
// thread-safe.
class OpenLoop {
 public:
  // `replica` must outlive it.
  explicit OpenLoop(const Replica& replica);

  // The rate from which it is saturated.
  double max_requests_per_second() const {
    return replica_.max_running / full_.total_s;
  }

  // REQUIRES: requests_per_second > 0.
  SteadyState Solve(double requests_per_second);

 private:
  struct Occupancy;

  // Returns the cycle with min(2^doubling, max_running) requests.
  const Cycle& CycleAtDoubling(int doubling);
  // Returns one that is interpolated among those.
  Cycle CycleNear(double running_count);
  Occupancy Occupy(double requests_per_second);

  const Replica& replica_;
  Cycle full_;
  std::vector<Cycle> doublings_;  // As far as they have been needed.
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SERVING_OPEN_LOOP_H_
