fitmatrix_library(fitmatrix_estimate
  GLOB *.cc simd/*.cc
  DEPS fitmatrix_request)
# Below this, GCC does not vectorise the hot loop.
target_compile_options(fitmatrix_estimate PRIVATE $<$<CONFIG:Release>:-O3>)
# The formula's values are finite, and no result depends on the sign of a zero.
# Told so, GCC uses the min and max instructions and drops terms that are 0. It
# still may not reorder or approximate, so the bits stay those of scalar code. The
# other three passes would turn selects into branches, which do not vectorise.
set_source_files_properties(simd/vector_loop.cc PROPERTIES COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:-ffinite-math-only;-fno-signed-zeros;-fno-thread-jumps;-fno-tree-pre;-fno-split-paths>")
