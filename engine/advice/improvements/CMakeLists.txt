fitmatrix_library(fitmatrix_improvements
  GLOB *.cc
  DEPS fitmatrix_advice)
