find_package(nlohmann_json CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

fitmatrix_library(fitmatrix_core
  GLOB *.cc
  DEPS fitmatrix_engine fitmatrix_import absl::synchronization absl::time)
target_link_libraries(fitmatrix_core PRIVATE
  nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog ZLIB::ZLIB)
target_compile_definitions(fitmatrix_core PRIVATE ZLIB_CONST)
