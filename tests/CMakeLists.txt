# An installed GoogleTest is used if there is one.
include(FetchContent)
set(INSTALL_GTEST OFF)
FetchContent_Declare(GTest GIT_REPOSITORY https://github.com/google/googletest GIT_TAG v1.15.2 GIT_SHALLOW ON
                     SYSTEM FIND_PACKAGE_ARGS CONFIG)
FetchContent_MakeAvailable(GTest)
include(GoogleTest)

add_custom_target(test_programs)

# Declares the program `<name>_tests` from SOURCES. It links the given LAYERS, or else the whole library.
function(cutwater_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LAYERS")
  add_executable(${name}_tests ${arg_SOURCES})
  cutwater_configure(${name}_tests)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O0)  # Halves the time that the tests take to build.
  if(arg_LAYERS)
    list(TRANSFORM arg_LAYERS PREPEND cutwater_)
    target_link_libraries(${name}_tests PRIVATE ${arg_LAYERS} Threads::Threads ${CUTWATER_SYSTEM_LIBRARIES})
  else()
    target_link_libraries(${name}_tests PRIVATE cutwater)
  endif()
  target_link_libraries(${name}_tests PRIVATE GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS gtest)
  add_dependencies(test_programs ${name}_tests)
endfunction()

add_subdirectory(core)
add_subdirectory(ptx)
add_subdirectory(backend/cuda)
add_subdirectory(examples)
if(WIN32)
  return()  # The rest make POSIX calls of their own. The Python tests cover those layers.
endif()
add_subdirectory(backend/cpu)
add_subdirectory(compile)
add_subdirectory(fuzz)
add_subdirectory(runtime)
add_subdirectory(array)
add_subdirectory(capi)
add_subdirectory(stand_ins)
