#include "engine/sweep/engine_version.h"

namespace fitmatrix {

const char* EngineVersion() { return FITMATRIX_ENGINE_VERSION; }

}  // namespace fitmatrix
