# Adjoin::runtime: the headers and flags that generated code needs. adjoin.pc.in says the same.
add_library(adjoin_runtime INTERFACE)
add_library(Adjoin::runtime ALIAS adjoin_runtime)
set_target_properties(adjoin_runtime PROPERTIES EXPORT_NAME runtime)
target_include_directories(adjoin_runtime INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>" "$<INSTALL_INTERFACE:include>")
target_compile_features(adjoin_runtime INTERFACE cxx_std_17)
target_compile_options(adjoin_runtime INTERFACE
  $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-fopenmp-simd>
  $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-fopenmp-simd>)
