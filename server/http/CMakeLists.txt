add_subdirectory(wire)

fitmatrix_library(fitmatrix_http GLOB *.cc DEPS fitmatrix_http_wire)
fitmatrix_embed(fitmatrix_http FUNCTION HttpAssetFiles
                DIRECTORY assets GLOB *.html *.css *.js *.svg)
