# Checks the networks' digests on a GPU, and on the emulated one. The GPU bundle includes this too.
# Needs Python3::Interpreter, and the suites of tests/cuda.
foreach(network lenet_penalty fno)
  add_executable(${network}_emulated)
  target_link_libraries(${network}_emulated PRIVATE ${network}_objects adjoin_cuda_emulated)
  add_dependencies(emulated_programs ${network}_emulated)
  add_dependencies(cuda_programs ${network})

  file(GLOB digests CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/expected/${network}*.json")
  foreach(digest IN LISTS digests)
    get_filename_component(name ${digest} NAME_WE)
    set(check Python3::Interpreter "${CMAKE_CURRENT_LIST_DIR}/check_digest.py" ${digest})
    add_test(NAME samples.${name}.cuda COMMAND ${check} $<TARGET_FILE:${network}> --device cuda)
    set_tests_properties(samples.${name}.cuda PROPERTIES LABELS cuda SKIP_RETURN_CODE 77)
    add_test(NAME samples.${name}.emulated
      COMMAND ${check} $<TARGET_FILE:${network}_emulated> --device cuda)
    set_tests_properties(samples.${name}.emulated PROPERTIES LABELS emulated)
  endforeach()
endforeach()
