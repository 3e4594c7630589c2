set(harnesses cubin fatbin npy ptx signature)

if(NOT CUTWATER_FUZZ)
  # Under other names, the harnesses share one ordinary test.
  foreach(name IN LISTS harnesses)
    set_source_files_properties(${name}.cpp PROPERTIES COMPILE_DEFINITIONS LLVMFuzzerTestOneInput=fuzz_${name})
  endforeach()
  list(TRANSFORM harnesses APPEND .cpp)
  cutwater_tests(fuzz SOURCES seeds_test.cpp ${harnesses})
  target_compile_definitions(fuzz_tests PRIVATE SEED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
  return()
endif()

add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(source ${PROJECT_SOURCE_DIR}/src)
file(GLOB parsers CONFIGURE_DEPENDS ${source}/ptx/*.cpp ${source}/compile/image/*.cpp ${source}/compile/signature/*.cpp
     ${source}/core/formats/*.cpp)
file(GLOB linux CONFIGURE_DEPENDS ${source}/core/system/linux/*.cpp)
add_library(parsers STATIC ${parsers} ${source}/compile/tokens.cpp ${source}/core/text.cpp
            ${source}/core/numbers/dtype.cpp ${source}/core/numbers/half.cpp ${source}/core/system/address_limit.cpp
            ${source}/core/system/files.cpp ${linux})
cutwater_configure(parsers)

add_custom_target(fuzzers)
foreach(name IN LISTS harnesses)
  add_executable(fuzz_${name} ${name}.cpp)
  cutwater_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE parsers ${CMAKE_DL_LIBS})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(fuzzers fuzz_${name})
endforeach()
