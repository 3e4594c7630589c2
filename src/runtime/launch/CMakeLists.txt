cutwater_layer(launch
  argument.cpp binding.cpp generated.cpp geometry.cpp kernel.cpp module.cpp module_state.cpp names.cpp refusal.cpp)
