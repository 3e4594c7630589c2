set(embedded ${CMAKE_CURRENT_BINARY_DIR}/public_headers.cpp)
cutwater_device_files(${embedded} compile/standard_headers.hpp compiler::public_headers
                      ${PROJECT_SOURCE_DIR}/include cutwater/view.cuh)

cutwater_layer(compile
  cache.cpp compile.cpp compiler.cpp digest.cpp element_function.cpp includes.cpp link.cpp nvrtc.cpp
  search_path.cpp standard_headers.cpp tokens.cpp toolkit.cpp ${embedded}
  image/cubin.cpp image/fatbin.cpp image/image.cpp image/ptx.cpp
  signature/declarations.cpp signature/members.cpp signature/probe.cpp signature/signature.cpp
  signature/spelling.cpp)
