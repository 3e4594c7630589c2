cutwater_layer(ptx body.cpp constant.cpp lexer.cpp link.cpp operand.cpp parse.cpp pointer_flow.cpp syntax.cpp
               variable.cpp)
