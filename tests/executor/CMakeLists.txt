# add_executed_program(<name> SOURCES <file.cu>... [DIFFERENTIATE] [OPTIONS <option of adjoin>...]
#                      [FLAGS <flag of Clang>...] [LIBRARIES <library>...])
#
# Adds the executable <name>, whose kernels run on the CPU. With DIFFERENTIATE, each source first
# goes through Adjoin, into <name>.executed/<stem>.adjoin.cu. A program that uses tensors needs the
# library adjoin_cuda_emulated. Without a CUDA toolkit this does nothing: ask `if(TARGET <name>)`.
function(add_executed_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg DIFFERENTIATE "" "SOURCES;OPTIONS;FLAGS;LIBRARIES")
  if(NOT TARGET adjoin_executor)
    return()
  endif()
  get_target_property(compiler adjoin_executor COMPILER_SCRIPT)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.executed")
  file(MAKE_DIRECTORY "${folder}")

  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    if(arg_DIFFERENTIATE)
      set(generated "${folder}/${stem}.adjoin.cu")
      add_custom_command(OUTPUT "${generated}"
        COMMAND Adjoin::adjoin "${source}" -o "${generated}" --depfile "${generated}.d"
          ${arg_OPTIONS} -- -std=c++17 ${arg_FLAGS}
        DEPENDS "${source}" Adjoin::adjoin DEPFILE "${generated}.d"
        COMMENT "Differentiating ${stem}.cu" VERBATIM)
      set(source "${generated}")
    endif()
    set(object "${folder}/${stem}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND "${compiler}" -c "${source}" -o "${object}" --depfile "${object}.d" ${arg_FLAGS}
      DEPENDS "${source}" "${compiler}" executor_retarget DEPFILE "${object}.d"
      COMMENT "Compiling ${stem}.cu for the executor" VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND objects "${object}")
  endforeach()

  add_executable(${name} ${objects})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} adjoin_executor)
endfunction()

cmake_path(GET ADJOIN_CLANG_LIBRARY PARENT_PATH llvm_libraries)
find_program(ADJOIN_EXECUTOR_CLANG clang++ PATHS "${llvm_libraries}/../bin" NO_DEFAULT_PATH)
mark_as_advanced(ADJOIN_EXECUTOR_CLANG)
if(NOT TARGET adjoin_emulation OR NOT ADJOIN_EXECUTOR_CLANG)
  message(STATUS "Skipping the CUDA executor: it needs the CUDA back end, GoogleTest and clang++")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS retarget/*.cpp)
add_executable(executor_retarget ${sources})
# Nearly all the time of compiling it goes to LLVM's headers, and of running it to LLVM's library.
set_target_properties(executor_retarget PROPERTIES UNITY_BUILD ON)
target_compile_options(executor_retarget PRIVATE -O0 ${adjoin_warnings})
target_compile_features(executor_retarget PRIVATE cxx_std_20)
target_include_directories(executor_retarget PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(executor_retarget PRIVATE adjoin_llvm)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp)
add_library(adjoin_executor STATIC ${sources})
set(script "${CMAKE_CURRENT_BINARY_DIR}/cuda-cpu")
set_target_properties(adjoin_executor PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 COMPILER_SCRIPT "${script}")
# A fortified longjmp refuses to change stacks.
target_compile_options(adjoin_executor PRIVATE -O2 -U_FORTIFY_SOURCE ${adjoin_warnings})
target_link_libraries(adjoin_executor PUBLIC adjoin_emulation)

file(REAL_PATH "${CUDAToolkit_NVCC_EXECUTABLE}" nvcc)
cmake_path(SET cuda_root NORMALIZE "${nvcc}/../..")
set(cuda_includes ${adjoin_cuda_includes})
list(REMOVE_ITEM cuda_includes ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(APPEND cuda_includes "${cuda_root}include/cccl")
configure_file(cuda-cpu.in cuda-cpu.configured @ONLY)
file(GENERATE OUTPUT "${script}" INPUT "${script}.configured" USE_SOURCE_PERMISSIONS)

add_executed_program(executor_scenarios SOURCES scenarios/correct.cu scenarios/faulty.cu
  FLAGS "-I${PROJECT_SOURCE_DIR}/tests/cases")
find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME executor.scenarios COMMAND Python3::Interpreter -B -m unittest test_executor.py
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(executor.scenarios PROPERTIES ENVIRONMENT
    "ADJOIN_SCENARIOS=$<TARGET_FILE:executor_scenarios>;ADJOIN_CUDA_CPU=${script}")
endif()
