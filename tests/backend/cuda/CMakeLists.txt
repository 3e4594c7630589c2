# It has the driver's name, so once the tests have linked it, it is what opening the driver finds.
add_library(fake_driver SHARED fake_driver.cpp)
cutwater_configure(fake_driver)
target_compile_options(fake_driver PRIVATE -O0)
set_target_properties(fake_driver PROPERTIES CXX_VISIBILITY_PRESET default)

cutwater_tests(cuda SOURCES capture_test.cpp context_test.cpp relaunch_test.cpp replay_test.cpp time_limit_test.cpp
                           work_test.cpp)
target_sources(cuda_tests PRIVATE truncation_test.cpp)
set_source_files_properties(truncation_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS SEED_FOLDER="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
target_link_libraries(cuda_tests PRIVATE fake_driver)
if(WIN32)
  set_target_properties(fake_driver PROPERTIES OUTPUT_NAME nvcuda)
  target_link_options(fake_driver PRIVATE LINKER:--exclude-libs,ALL)  # Its C++ runtime would clash with that of the tests.
else()
  set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  set_target_properties(cuda_tests PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  # An RPATH, unlike a RUNPATH, comes before a real driver on LD_LIBRARY_PATH.
  target_link_options(cuda_tests PRIVATE LINKER:--disable-new-dtags)
  target_sources(cuda_tests PRIVATE fork_test.cpp)
endif()

find_path(CUTWATER_CUDA_HEADERS cuda.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(CUTWATER_CUDA_HEADERS)
  target_sources(cuda_tests PRIVATE abi_test.cpp)
  target_include_directories(cuda_tests SYSTEM PRIVATE ${CUTWATER_CUDA_HEADERS})
endif()
