foreach(name buffers_on_a_stream module_global strided_copies)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE cutwater::cutwater)
endforeach()
