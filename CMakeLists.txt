cmake_minimum_required(VERSION 3.25)
project(fitmatrix VERSION 1.1.0 LANGUAGES C CXX
        DESCRIPTION "Can this LLM run on this hardware, and how fast?")

option(FITMATRIX_TESTS "Build the tests" ON)
option(FITMATRIX_WERROR "Treat warnings as errors" OFF)
option(FITMATRIX_FUZZ "Build the fuzzer, which needs clang" OFF)
set(FITMATRIX_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize lists them")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A conda environment that is on PATH for its tools would otherwise lend the
# binary its libraries too. CMAKE_PREFIX_PATH still chooses one on purpose.
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

# Without contraction, every instruction set rounds alike, so replicas on
# different processors give the same bits.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)

# The binary does not say where it was built, so checkouts can share a cache.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

# Only the engine, which asks for it, gains from -O3.
add_compile_options($<$<CONFIG:Release>:-O2>)

# The include path and warnings of the project's own code.
add_library(fitmatrix_settings INTERFACE)
target_include_directories(fitmatrix_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(fitmatrix_settings INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${FITMATRIX_WERROR}>:-Werror>)
if(FITMATRIX_SANITIZE)
  target_compile_options(fitmatrix_settings INTERFACE
    -fsanitize=${FITMATRIX_SANITIZE} -fno-sanitize-recover=all -g1)
  target_link_options(fitmatrix_settings INTERFACE
    -fsanitize=${FITMATRIX_SANITIZE})
endif()
if(FITMATRIX_SANITIZE MATCHES thread)
  # This macro adds fields to protobuf's maps, which the system's library lacks.
  target_compile_options(fitmatrix_settings INTERFACE -U__SANITIZE_THREAD__)
endif()

include(cmake/embed.cmake)
include(cmake/library.cmake)

add_subdirectory(proto)
add_subdirectory(catalog)
add_subdirectory(engine)
add_subdirectory(server)
add_subdirectory(deploy)
if(FITMATRIX_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
