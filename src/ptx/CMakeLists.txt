cutwater_layer(ptx body.cpp lexer.cpp operand.cpp parse.cpp syntax.cpp variable.cpp)
