// Names the code that works out answers.

#ifndef FITMATRIX_ENGINE_SWEEP_ENGINE_VERSION_H_
#define FITMATRIX_ENGINE_SWEEP_ENGINE_VERSION_H_

namespace fitmatrix {

// A hash of the sources of the engine, of the code that reads the catalog and
// of the API. With the catalog's version, it settles the answer to any request.
const char* EngineVersion();

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_SWEEP_ENGINE_VERSION_H_
