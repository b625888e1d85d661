# Checks ocean_cuda on a GPU, and under the executor. The GPU bundle includes this too.
# Needs Python3::Interpreter.
set(check Python3::Interpreter "${CMAKE_CURRENT_LIST_DIR}/check_digest.py")
set(expected "${CMAKE_CURRENT_LIST_DIR}/expected")

foreach(name ocean ocean-nonlinear)
  add_test(NAME samples.${name}.cuda
    COMMAND ${check} "${expected}/${name}.json" $<TARGET_FILE:ocean_cuda>)
  set_tests_properties(samples.${name}.cuda PROPERTIES LABELS "cuda;kernels" SKIP_RETURN_CODE 77)
endforeach()

if(NOT TARGET adjoin_executor)
  return()
endif()
add_executed_program(ocean_executed DIFFERENTIATE
  SOURCES "${PROJECT_SOURCE_DIR}/samples/ocean_cuda/model.cu" LIBRARIES ocean_main)
foreach(name ocean ocean-nonlinear)
  add_test(NAME samples.${name}.executed
    COMMAND ${check} "${expected}/${name}.json" $<TARGET_FILE:ocean_executed>)
endforeach()
# Its 300 steps would take too long with the check for races, so a few are compared with the CPU's.
set_tests_properties(samples.ocean-nonlinear.executed PROPERTIES
  ENVIRONMENT ADJOIN_EXECUTOR_RACES=0)
add_test(NAME samples.ocean-races.executed
  COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_LIST_DIR}/compare_samples.py"
    $<TARGET_FILE:ocean> $<TARGET_FILE:ocean_executed> --nonlinear --steps 5)
add_test(NAME samples.ocean-checkpoints.executed
  COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_LIST_DIR}/compare_samples.py"
    $<TARGET_FILE:ocean> $<TARGET_FILE:ocean_executed> --nonlinear --steps 5 --checkpoints 2)
