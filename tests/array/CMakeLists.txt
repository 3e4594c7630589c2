cutwater_tests(array SOURCES array_test.cpp layout_test.cpp npy_test.cpp plan_test.cpp)
target_include_directories(array_tests PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
