# Only a wheel installs this file. A shared library finds NVIDIA's wheels from its own path, but the static one becomes part
# of a program that may lie anywhere. So each target that links it gets a source that says where they are.
block()
  get_filename_component(site_packages ${CMAKE_CURRENT_LIST_DIR}/../../../.. ABSOLUTE)
  set(source ${CMAKE_BINARY_DIR}/cutwater_wheel_search.cpp)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/wheel_search.cpp.in ${source} @ONLY)
  set_target_properties(cutwater::cutwater PROPERTIES INTERFACE_SOURCES ${source})
endblock()
