fitmatrix_library(fitmatrix_sweep
  GLOB *.cc columns/*.cc
  DEPS fitmatrix_upgrades TBB::tbb)
# Below this, GCC does not vectorise the hot loop.
target_compile_options(fitmatrix_sweep PRIVATE $<$<CONFIG:Release>:-O3>)

# The engine's version, on which resume tokens and caches rely, must change with any
# code that an answer depends on.
set(patterns engine/*.cc engine/*.h catalog/*.cc catalog/*.h catalog/*.jsonc proto/*.proto)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE answering_sources CONFIGURE_DEPENDS ${patterns})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${answering_sources})
foreach(source IN LISTS answering_sources)
  file(SHA1 ${source} hash)
  string(SHA1 engine_version "${engine_version}${hash}")
endforeach()
string(SUBSTRING ${engine_version} 0 16 engine_version)
set_source_files_properties(engine_version.cc PROPERTIES
  COMPILE_DEFINITIONS FITMATRIX_ENGINE_VERSION="${engine_version}")
