cutwater_tests(runtime SOURCES buffer_test.cpp foreign_test.cpp ordering_test.cpp pool_test.cpp)
add_subdirectory(launch)
add_subdirectory(transfer)
