cutwater_layer(launch
  argument.cpp binding.cpp compound.cpp geometry.cpp kernel.cpp module.cpp module_state.cpp names.cpp
  pointer_table.cpp refusal.cpp touched.cpp)
