# Installs the libraries, their headers, the command, and the files that CMake and pkg-config read.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cutwater)
install(TARGETS cutwater cutwater_c EXPORT cutwater-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cutwater_embed EXPORT cutwater-targets DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/cutwater)
if(TARGET cutwater_exec)
  install(TARGETS cutwater_exec cutwater_stand_ins DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/cutwater)
endif()
install(TARGETS cutwater_command)
if(CUTWATER_VECTOR)
  install(TARGETS cutwater_vector)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT cutwater-targets NAMESPACE cutwater:: DESTINATION ${package_dir})

write_basic_package_version_file(cutwater-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/cutwater-config.cmake cmake/embed.cmake ${PROJECT_BINARY_DIR}/cutwater-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM CUTWATER_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE system_libraries)
list(JOIN system_libraries " " system_libraries)
foreach(library cutwater cutwater_c)
  configure_file(cmake/library.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
