// Changes that make a setup better, in the order of what they cost the user.
// docs/advice.md gives the rules.

#ifndef FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_IMPROVEMENTS_H_
#define FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_IMPROVEMENTS_H_

#include "engine/advice/evaluated_cell.h"
#include "fitmatrix/v1/report.pb.h"
#include "google/protobuf/repeated_ptr_field.h"

namespace fitmatrix {

using Improvements = google::protobuf::RepeatedPtrField<v1::Improvement>;

// Other settings, quants and runtimes, for the same context and users.
Improvements FindFreeImprovements(const EvaluatedCell& current);

// Appends those that give something up: context, users or speed.
void AddConcessions(const EvaluatedCell& current, Improvements* out);

// Appends those that add host memory or devices to the present machine. Each
// ends at a usable speed, and none is proposed where one of
// `upgrades` is cheaper and faster, or one already in `out` does as well.
void AddPurchases(
    const EvaluatedCell& current,
    const google::protobuf::RepeatedPtrField<v1::Upgrade>& upgrades,
    Improvements* out);

// Whether `after` has less context or fewer users than were asked for.
inline bool ServesLess(const EvaluatedCell& current,
                       const v1::Evaluation& after) {
  return after.options().context_tokens() <
             current.options().context_tokens() ||
         after.options().concurrency() < current.options().concurrency();
}

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_IMPROVEMENTS_IMPROVEMENTS_H_
