cutwater_tests(cpu SOURCES execution_test.cpp fault_test.cpp matrix_test.cpp memory_test.cpp stream_test.cpp)
