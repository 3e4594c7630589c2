# Gives `target` the language level, warnings and private headers of the project's own code.
function(cutwater_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${CUTWATER_WERROR}>:-Werror>)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    # Fused products would round costs, and so choose plans, differently from x86-64.
    target_compile_options(${target} PRIVATE -ffp-contract=off)
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                        UNITY_BUILD ${CUTWATER_UNITY} UNITY_BUILD_BATCH_SIZE 12)
endfunction()

# Declares one layer of the library as the object library `cutwater_<name>`.
function(cutwater_layer name)
  add_library(cutwater_${name} OBJECT ${ARGN})
  cutwater_configure(cutwater_${name})
  target_sources(cutwater PRIVATE $<TARGET_OBJECTS:cutwater_${name}>)
endfunction()

# Compiles each folder of `target` as one batch, so that a new source does not move the others to new batches.
function(cutwater_batch_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    if(NOT IS_ABSOLUTE ${source})
      cmake_path(GET source PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER "in_${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Makes `output`, a source that defines `function` of `header` to give the device code that follows `folder`.
function(cutwater_device_files output header function folder)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE paths)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DNAMES=${ARGN}" -DHEADER=${header} -DFUNCTION=${function}
            -DOUTPUT=${output} -P ${script}
    DEPENDS ${paths} ${script}
    VERBATIM)
endfunction()

# Makes a shared library export only what the linker's version script lists. It is never unloaded, since its
# threads may be running.
function(cutwater_exports target script)
  cmake_path(ABSOLUTE_PATH script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:--no-undefined)
  if(WIN32)
    target_link_options(${target} PRIVATE LINKER:--export-all-symbols)  # The script filters them. A DLL pins itself.
  else()
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
