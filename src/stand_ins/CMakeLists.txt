# The stand-ins for NVIDIA's libraries, as one shared object, and the program that runs a command with it. They lie
# side by side, in a folder of their own, so that nothing finds the stand-ins by accident.

# Each name in names/ gets a weak definition that fails when it is called. The calls that we have replace theirs.
set(lacking "#include \"stand_ins/calls/entry.hpp\"\nnamespace cutwater::stand_in {\n")
foreach(face driver runtime cublas)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS names/${face}.txt)
  file(STRINGS names/${face}.txt lines REGEX "^[^#]")
  string(REGEX MATCHALL "[A-Za-z0-9_]+" names "${lines}")
  list(TRANSFORM names REPLACE ".+"
       "CUTWATER_EXPORTED [[gnu::weak]] int \\0() { return lack_call({\"\\0\", Face::${face}})@ }\n")
  string(APPEND lacking ${names})
endforeach()
string(REPLACE "@" ";" lacking "${lacking}}\n")
file(CONFIGURE OUTPUT lacking.cpp CONTENT "${lacking}" @ONLY)

add_library(cutwater_stand_ins SHARED ${CMAKE_CURRENT_BINARY_DIR}/lacking.cpp
  session/code.cpp session/graph.cpp session/hazards.cpp session/host_accesses.cpp session/launch.cpp
  session/memory.cpp session/session.cpp session/stream.cpp session/transfers.cpp session/verdict.cpp
  calls/contexts.cpp calls/devices.cpp calls/entry.cpp calls/errors.cpp calls/graphs.cpp calls/launches.cpp
  calls/linking.cpp calls/lookup.cpp calls/mappings.cpp calls/memory.cpp calls/modules.cpp calls/streams.cpp
  calls/transfers.cpp
  cublas/handles.cpp cublas/products.cpp cublas/rotations.cpp cublas/routine.cpp cublas/vectors.cpp)
add_executable(cutwater_exec exec.cpp session/verdict.cpp)
foreach(target cutwater_stand_ins cutwater_exec)
  cutwater_configure(${target})
  target_link_libraries(${target} PRIVATE cutwater)
endforeach()
cutwater_batch_by_folder(cutwater_stand_ins)

set_target_properties(cutwater_stand_ins PROPERTIES OUTPUT_NAME cudart SUFFIX .so.13)
cutwater_exports(cutwater_stand_ins exports.map)

set_target_properties(cutwater_exec PROPERTIES OUTPUT_NAME cutwater-exec)
add_dependencies(cutwater_exec cutwater_stand_ins)
