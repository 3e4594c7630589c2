cutwater_layer(cuda capture.cpp context.cpp device.cpp driver.cpp kernel_graph.cpp module.cpp relauncher.cpp
               replayer.cpp stream.cpp suspects.cpp waits.cpp watchdog.cpp)
