add_executable(cutwater_command code_file.cpp info.cpp inspect.cpp kernel_input.cpp main.cpp npy.cpp report.cpp
               run.cpp words.cpp)
cutwater_configure(cutwater_command)
target_link_libraries(cutwater_command PRIVATE cutwater)
set_target_properties(cutwater_command PROPERTIES OUTPUT_NAME cutwater)

# `info` finds the other installed files from where it is itself, so that an installation can move.
file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(cutwater_command PRIVATE CUTWATER_VERSION="${PROJECT_VERSION}"
                           CUTWATER_TO_INCLUDE="${to_include}" CUTWATER_TO_LIB="${to_lib}")
