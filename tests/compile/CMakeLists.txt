cutwater_tests(compile LAYERS core ptx compile
               SOURCES cache_test.cpp compile_test.cpp image_test.cpp signature_test.cpp toolkit_test.cpp)
