cutwater_layer(compile
  cache.cpp compile.cpp compiler.cpp digest.cpp includes.cpp nvrtc.cpp standard_headers.cpp tokens.cpp toolkit.cpp
  image/cubin.cpp image/fatbin.cpp image/image.cpp image/ptx.cpp
  signature/declarations.cpp signature/probe.cpp signature/signature.cpp signature/spelling.cpp)
