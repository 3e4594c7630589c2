cutwater_layer(cuda context.cpp device.cpp driver.cpp kernel_graph.cpp module.cpp relauncher.cpp replayer.cpp
               stream.cpp suspects.cpp watchdog.cpp)
