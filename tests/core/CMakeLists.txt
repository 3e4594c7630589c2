cutwater_tests(core LAYERS core SOURCES scalar_test.cpp)
