cutwater_layer(blas lapack.cpp)
