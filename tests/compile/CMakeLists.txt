cutwater_tests(compile LAYERS core ptx compile
               SOURCES cache_test.cpp compile_test.cpp image_test.cpp limits_test.cpp
                       signature_test.cpp toolkit_test.cpp)

# Where there is an nvcc, its fatbins go into the tests: one for each way that it compresses them.
find_program(CUTWATER_NVCC nvcc)
if(CUTWATER_NVCC)
  execute_process(COMMAND ${CUTWATER_NVCC} --help OUTPUT_VARIABLE nvcc_help)
endif()
if(nvcc_help MATCHES "--compress-mode")
  foreach(mode none speed size)
    add_custom_command(OUTPUT ${mode}.fatbin DEPENDS sample.cu VERBATIM
                       COMMAND ${CUTWATER_NVCC} -fatbin -arch=sm_80 --compress-mode=${mode} -o ${mode}.fatbin
                               ${CMAKE_CURRENT_SOURCE_DIR}/sample.cu)
    list(APPEND fatbins ${CMAKE_CURRENT_BINARY_DIR}/${mode}.fatbin)
  endforeach()
  cutwater_tests(nvcc SOURCES nvcc_test.cpp ${fatbins})
  set_source_files_properties(nvcc_test.cpp PROPERTIES OBJECT_DEPENDS "${fatbins}"
                              COMPILE_DEFINITIONS FATBIN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
endif()
