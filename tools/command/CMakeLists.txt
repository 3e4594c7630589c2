add_executable(cutwater_command cache.cpp code_file.cpp info.cpp inspect.cpp kernel_input.cpp main.cpp
               report.cpp run.cpp words.cpp)
cutwater_configure(cutwater_command)
target_link_libraries(cutwater_command PRIVATE cutwater)
set_target_properties(cutwater_command PROPERTIES OUTPUT_NAME cutwater)

# It finds the other installed files from where it is itself, so that an installation can move.
file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH to_shared_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CUTWATER_SHARED_LIBDIR})
file(RELATIVE_PATH to_libexec ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/cutwater)
target_compile_definitions(cutwater_command PRIVATE CUTWATER_VERSION="${PROJECT_VERSION}"
                           CUTWATER_TO_INCLUDE="${to_include}" CUTWATER_TO_LIB="${to_lib}"
                           CUTWATER_TO_SHARED_LIB="${to_shared_lib}" CUTWATER_TO_LIBEXEC="${to_libexec}")

if(NOT TARGET cutwater_exec)
  target_sources(cutwater_command PRIVATE no_exec.cpp)
  return()
endif()
target_sources(cutwater_command PRIVATE exec.cpp)

# This link lets `cutwater exec` work in the build folder too.
add_dependencies(cutwater_command cutwater_exec)
cmake_path(ABSOLUTE_PATH to_libexec BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE OUTPUT_VARIABLE link)
cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${link} is_in_build_folder)
if(is_in_build_folder)
  cmake_path(GET link PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/src/stand_ins ${link} SYMBOLIC)
endif()
