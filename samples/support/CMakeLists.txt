# The samples are timed against other tools, so they are tuned for this machine in any build type.
add_library(adjoin_sample_support STATIC flags.cpp timing.cpp)
target_include_directories(adjoin_sample_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_features(adjoin_sample_support PUBLIC cxx_std_20)
target_compile_options(adjoin_sample_support PUBLIC -O3 -march=native ${adjoin_warnings})
