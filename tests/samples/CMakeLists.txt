add_test(NAME samples.relax COMMAND relax)
set_tests_properties(samples.relax PROPERTIES PASS_REGULAR_EXPRESSION
  "u = -0\\.184029\nd_start = -0\\.590579\nd_gain = -0\\.365375 0\\.147223\n")

add_test(NAME samples.bad_flag COMMAND ocean --steps 0)
set_tests_properties(samples.bad_flag PROPERTIES
  PASS_REGULAR_EXPRESSION "error: --steps needs a positive integer")

# It fails unless its Jacobians match those of Jets and the solver converges. The noise predicts a
# final cost of about 424.
if(TARGET ceres_bundle)
  add_test(NAME samples.ceres_bundle COMMAND ceres_bundle)
  set_tests_properties(samples.ceres_bundle PROPERTIES
    PASS_REGULAR_EXPRESSION "Adjoin: [^\n]*Final cost: 4\\.2[0-9]*e\\+02, Termination: CONVERGENCE")
endif()

# The fit recovers the numbers that made its data, as far as the noise allows.
if(TARGET lbfgs_fit)
  add_test(NAME samples.lbfgs_fit COMMAND lbfgs_fit)
  set_tests_properties(samples.lbfgs_fit PROPERTIES PASS_REGULAR_EXPRESSION
    "birth +1\\.11 .*predation 0\\.81 .*death +0\\.89 .*gain +0\\.59 .*prey +2\\.00 .*predators 0\\.70 ")
endif()

# The misfit falls to under a hundredth, and the error in the field to under half.
add_test(NAME samples.wave_inversion COMMAND wave_inversion --iterations 40)
set_tests_properties(samples.wave_inversion PROPERTIES
  PASS_REGULAR_EXPRESSION "iteration +40 +misfit 0\\.00[0-9]+ +error 0\\.[0-4]")

find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_Interpreter_FOUND)
  message(STATUS "Skipping the samples' digest tests: Python 3.10 or later was not found")
  return()
endif()

if(TARGET emulated_programs)
  include(devices.cmake)
endif()

if(TARGET ocean_cuda)
  include(ocean_cuda.cmake)
endif()

set(unusable "")
if(NOT adjoin_tensor_has_cpu)
  set(unusable lenet_penalty fno)
endif()

# expected/SAMPLE.json and expected/SAMPLE-VARIANT.json each become a test of that sample.
file(GLOB digests CONFIGURE_DEPENDS expected/*.json)
foreach(digest IN LISTS digests)
  get_filename_component(name ${digest} NAME_WE)
  string(REGEX REPLACE "-.*" "" sample ${name})
  if(NOT TARGET ${sample} OR sample IN_LIST unusable)
    continue()
  endif()
  add_test(NAME samples.${name} COMMAND Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/check_digest.py ${digest} $<TARGET_FILE:${sample}>)
  if(sample STREQUAL "mlp_hessian" AND sample_openblas_FOUND)
    add_test(NAME samples.${name}-blas COMMAND Python3::Interpreter
      ${CMAKE_CURRENT_SOURCE_DIR}/check_digest.py ${digest} $<TARGET_FILE:${sample}> --blas)
  endif()
endforeach()

add_test(NAME samples.ocean-checkpoints COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/check_digest.py ${CMAKE_CURRENT_SOURCE_DIR}/expected/ocean-nonlinear.json
  $<TARGET_FILE:ocean> --checkpoints 8)

if(adjoin_tensor_has_cpu)
  foreach(network lenet_penalty fno)
    add_test(NAME samples.${network}-train COMMAND Python3::Interpreter
      ${CMAKE_CURRENT_SOURCE_DIR}/check_training.py $<TARGET_FILE:${network}>)
  endforeach()
endif()

if(TARGET fno)
  add_test(NAME samples.bad_device COMMAND fno --device tpu)
  set_tests_properties(samples.bad_device PROPERTIES
    PASS_REGULAR_EXPRESSION "error: --device needs cpu or cuda")
  add_test(NAME samples.no_gpu COMMAND fno --device cuda)
  set_tests_properties(samples.no_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1
    PASS_REGULAR_EXPRESSION "error: cannot use --device cuda: .*CUDA")
endif()
