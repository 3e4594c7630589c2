cutwater_layer(runtime
  detour.cpp device.cpp device_lock.cpp device_state.cpp disposal.cpp event.cpp foreign_stream.cpp history.cpp
  index_checks.cpp operation.cpp registry.cpp scopes.cpp stream.cpp stream_state.cpp
  capture/graph.cpp capture/recording.cpp
  measure/benchmark.cpp measure/profile.cpp measure/timeline.cpp
  memory/host_visible.cpp memory/memory.cpp memory/memory_pool.cpp memory/pool.cpp memory/room.cpp
  memory/storage.cpp)
add_subdirectory(launch)
add_subdirectory(transfer)
