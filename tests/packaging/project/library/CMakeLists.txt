add_library(library STATIC model.cpp)
target_include_directories(library PUBLIC ../include)
target_compile_features(library PUBLIC cxx_std_20)
