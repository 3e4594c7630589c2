cutwater_tests(ptx SOURCES parse_test.cpp LAYERS ptx core)
