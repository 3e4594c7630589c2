set(embedded ${CMAKE_CURRENT_BINARY_DIR}/public_headers.cpp)
cutwater_device_files(${embedded} compile/standard_headers.hpp compiler::public_headers
                      ${PROJECT_SOURCE_DIR}/include cutwater/view.cuh)
set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/stand_in_files.cpp)
set(names constants cub float math math_functions prelude streams thrust whole_math)
list(TRANSFORM names REPLACE ".+" "cutwater/\\0.cuh")
cutwater_device_files(${stand_ins} compile/standard_headers.hpp compiler::stand_in_files
                      ${CMAKE_CURRENT_SOURCE_DIR}/headers ${names})

cutwater_layer(compile
  cache.cpp compile.cpp compiler.cpp digest.cpp element_function.cpp generated.cpp includes.cpp link.cpp nvrtc.cpp
  nvrtc_names.cpp search_path.cpp standard_headers.cpp tokens.cpp toolkit.cpp ${embedded} ${stand_ins}
  image/cubin.cpp image/fatbin.cpp image/image.cpp image/ptx.cpp
  signature/declarations.cpp signature/members.cpp signature/notes.cpp signature/probe.cpp
  signature/signature.cpp signature/spelling.cpp)
