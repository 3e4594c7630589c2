# The tests link the shared library, so they see only what it exports.
cutwater_tests(capi LAYERS c SOURCES arrays_test.cpp dlpack_test.cpp handles_test.cpp runtime_test.cpp)
