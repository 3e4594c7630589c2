cutwater_layer(transfer host_memory.cpp staging.cpp transfer.cpp)
