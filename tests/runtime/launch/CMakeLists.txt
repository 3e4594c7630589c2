cutwater_tests(launch SOURCES argument_test.cpp array_test.cpp geometry_test.cpp heap_test.cpp module_test.cpp)
