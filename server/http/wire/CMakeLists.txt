fitmatrix_library(fitmatrix_http_wire GLOB *.cc DEPS fitmatrix_port)
target_link_libraries(fitmatrix_http_wire PRIVATE Boost::headers)
