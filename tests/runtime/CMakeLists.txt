cutwater_tests(runtime SOURCES buffer_test.cpp foreign_test.cpp ordering_test.cpp pool_test.cpp)
cutwater_tests(failure SOURCES failing_device.cpp failure_test.cpp)
set_target_properties(failure_tests PROPERTIES UNITY_BUILD OFF)  # Each file means another `Stream`.
cutwater_tests(threads SOURCES threads_test.cpp)
add_subdirectory(launch)
add_subdirectory(transfer)
