fitmatrix_library(fitmatrix_advice
  GLOB *.cc
  DEPS fitmatrix_answer absl::node_hash_map)

add_subdirectory(commands)
add_subdirectory(improvements)
add_subdirectory(upgrades)
add_subdirectory(report)
