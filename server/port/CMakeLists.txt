# Asio and Beast are headers alone.
find_package(Boost 1.81 CONFIG REQUIRED GLOBAL)

fitmatrix_library(fitmatrix_port GLOB *.cc DEPS fitmatrix_core)
target_link_libraries(fitmatrix_port PRIVATE Boost::headers)
