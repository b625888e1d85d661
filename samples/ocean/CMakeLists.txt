# The command line, which the samples ocean and ocean_cuda share.
add_library(ocean_main OBJECT main.cpp)
target_link_libraries(ocean_main PUBLIC adjoin_sample_support Adjoin::runtime)
