# Beast and Asio are headers alone.
find_package(Boost 1.81 CONFIG REQUIRED)

fitmatrix_library(fitmatrix_http_wire GLOB *.cc DEPS fitmatrix_core)
target_link_libraries(fitmatrix_http_wire PRIVATE Boost::headers)
