cutwater_layer(core blocking.cpp dtype.cpp half.cpp scalar.cpp settings.cpp shared_library.cpp text.cpp)
