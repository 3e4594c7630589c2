# cutwater_embed(<target> <name> <source.cu> [ARCHITECTURE <number>] [OPTIONS <option>...] [DEPENDS <file>...])
#
# Compiles the source to PTX at build time, with NVRTC, so that the program needs no compiler. The target's
# `#include "<name>.h"` then defines `static const char <name>[]`, which `load` takes. The architecture is by
# default 75, the oldest that CUDA 13 knows. DEPENDS lists the headers that the source includes.
# The variable CUTWATER_NVRTC, in CMake or the environment, says where NVRTC is if the search does not find it.
function(cutwater_embed target name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" ARCHITECTURE "OPTIONS;DEPENDS")
  if(NOT arg_ARCHITECTURE)
    set(arg_ARCHITECTURE 75)
  endif()
  cmake_path(ABSOLUTE_PATH source)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded)
  file(MAKE_DIRECTORY ${folder})
  set(environment)
  if(CUTWATER_NVRTC)
    set(environment CUTWATER_NVRTC=${CUTWATER_NVRTC})
  endif()
  add_custom_command(
    OUTPUT ${folder}/${name}.h
    COMMAND ${CMAKE_COMMAND} -E env ${environment} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:cutwater::embed>
            ${name} ${source} ${folder}/${name}.h ${arg_ARCHITECTURE} ${arg_OPTIONS}
    DEPENDS cutwater::embed ${source} ${arg_DEPENDS}
    COMMENT "Compiling ${source} to PTX"
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/${name}.h)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
