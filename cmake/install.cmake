# Installs the library, its headers, and the files that `find_package(cutwater)` reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cutwater)
install(TARGETS cutwater EXPORT cutwater-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT cutwater-targets NAMESPACE cutwater:: DESTINATION ${package_dir})

write_basic_package_version_file(cutwater-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/cutwater-config.cmake ${PROJECT_BINARY_DIR}/cutwater-config-version.cmake
        DESTINATION ${package_dir})
