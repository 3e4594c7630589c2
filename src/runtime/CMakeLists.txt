cutwater_layer(runtime
  device.cpp device_lock.cpp device_state.cpp event.cpp history.cpp operation.cpp registry.cpp scopes.cpp
  stream.cpp stream_state.cpp
  memory/memory.cpp memory/pool.cpp memory/storage.cpp)
add_subdirectory(launch)
add_subdirectory(transfer)
