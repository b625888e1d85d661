# The samples that are made of tensor operations, and so run on any device. Each is also a library of
# objects, <sample>_objects, which the tests link to an emulated GPU.
if(NOT adjoin_tensor_has_cpu AND NOT TARGET Adjoin::cuda)
  return()
endif()

foreach(network lenet_penalty fno)
  set(folder "${CMAKE_CURRENT_LIST_DIR}/${network}")
  add_library(${network}_objects OBJECT
    "${folder}/main.cpp" "${folder}/model.cpp" "${CMAKE_CURRENT_LIST_DIR}/support/device.cpp")
  target_link_libraries(${network}_objects PUBLIC adjoin_sample_support Adjoin::tensor)
  target_compile_definitions(${network}_objects PRIVATE
    $<$<BOOL:${adjoin_tensor_has_cpu}>:SAMPLES_HAVE_CPU>
    $<$<TARGET_EXISTS:Adjoin::cuda>:SAMPLES_HAVE_CUDA>)
  adjoin_differentiate(${network}_objects SOURCES "${folder}/model.cpp")

  add_executable(${network})
  target_link_libraries(${network} PRIVATE
    ${network}_objects $<TARGET_NAME_IF_EXISTS:Adjoin::cuda>)
endforeach()
