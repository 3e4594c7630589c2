cutwater_tests(array SOURCES array_test.cpp fft_test.cpp kernel_table_test.cpp layout_test.cpp npy_test.cpp
  periods_test.cpp plan_test.cpp product_plan_test.cpp random_test.cpp schedule_test.cpp)
target_include_directories(array_tests PRIVATE ${PROJECT_SOURCE_DIR}/kernels)

find_path(CUTWATER_SOLVER_HEADERS cusolverDn.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(CUTWATER_SOLVER_HEADERS)
  target_sources(array_tests PRIVATE libraries_abi_test.cpp)
  set_source_files_properties(libraries_abi_test.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${CUTWATER_SOLVER_HEADERS}")
endif()
