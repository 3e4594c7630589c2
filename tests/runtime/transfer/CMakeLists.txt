cutwater_tests(transfer SOURCES transfer_test.cpp)
