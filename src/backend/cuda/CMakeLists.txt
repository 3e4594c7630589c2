cutwater_layer(cuda context.cpp device.cpp driver.cpp module.cpp relauncher.cpp stream.cpp suspects.cpp
               watchdog.cpp)
