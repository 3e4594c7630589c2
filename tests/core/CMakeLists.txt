cutwater_tests(core LAYERS core SOURCES files_test.cpp json_test.cpp pattern_test.cpp rounding_test.cpp scalar_test.cpp)

# The Python tests have it loaded, as Nsight has its own.
find_path(CUTWATER_NVTX_HEADERS nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(CUTWATER_NVTX_HEADERS)
  add_library(nvtx_profiler MODULE nvtx_profiler.cpp)
  cutwater_configure(nvtx_profiler)
  target_include_directories(nvtx_profiler SYSTEM PRIVATE ${CUTWATER_NVTX_HEADERS})
endif()
