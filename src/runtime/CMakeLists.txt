cutwater_layer(runtime
  slow_path.cpp history.cpp index_checks.cpp operation.cpp
  capture/graph.cpp capture/recording.cpp
  device/device.cpp device/device_lock.cpp device/device_state.cpp device/disposal.cpp device/last_wait.cpp
  device/registry.cpp device/scopes.cpp
  measure/benchmark.cpp measure/profile.cpp measure/timeline.cpp measure/tune.cpp
  memory/host_visible.cpp memory/memory.cpp memory/memory_pool.cpp memory/pool.cpp memory/room.cpp
  memory/storage.cpp
  stream/backlog.cpp stream/callbacks.cpp stream/event.cpp stream/foreign_stream.cpp stream/promised_kernel.cpp
  stream/stream.cpp stream/stream_state.cpp)
add_subdirectory(launch)
add_subdirectory(transfer)
