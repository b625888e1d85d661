# Lets find_package and pkg-config find Adjoin, in the build tree and once installed.
#
# The layout is fixed, and every path in it relative, so that an installation can be moved.
include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/Adjoin)
foreach(file AdjoinConfig.cmake adjoin_differentiate.cmake checked_in.cmake write_flags.cmake)
  configure_file(cmake/${file} ${package_dir}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${package_dir}/AdjoinConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
configure_file(cmake/adjoin.pc.in lib/pkgconfig/adjoin.pc @ONLY)
set(core_targets adjoin_runtime)
if(ADJOIN_BUILD_TRANSPILER)
  list(APPEND core_targets adjoin)
endif()
export(TARGETS ${core_targets} NAMESPACE Adjoin::
  FILE "${PROJECT_BINARY_DIR}/${package_dir}/AdjoinTargets.cmake")

if(ADJOIN_INSTALL)
  install(TARGETS ${core_targets} EXPORT AdjoinTargets RUNTIME DESTINATION bin)
  install(DIRECTORY runtime/include/adjoin DESTINATION include)
  install(DIRECTORY rules DESTINATION share/adjoin)
  install(FILES "${PROJECT_BINARY_DIR}/lib/pkgconfig/adjoin.pc" DESTINATION lib/pkgconfig)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/${package_dir}/" DESTINATION ${package_dir}
    PATTERN *Targets.cmake EXCLUDE)
  install(EXPORT AdjoinTargets NAMESPACE Adjoin:: DESTINATION ${package_dir})
endif()

# Adds adjoin-<name>.pc.
function(_adjoin_package_pc_file name)
  set(pc_file lib/pkgconfig/adjoin-${name}.pc)
  configure_file(cmake/adjoin-${name}.pc.in ${pc_file} @ONLY)
  if(ADJOIN_INSTALL)
    install(FILES "${PROJECT_BINARY_DIR}/${pc_file}" DESTINATION lib/pkgconfig)
  endif()
endfunction()

# Adds the library Adjoin::<name>, whose CMake files are called Adjoin<Title>*, and its .pc file.
function(_adjoin_package_library name title)
  _adjoin_package_pc_file(${name})
  configure_file(cmake/Adjoin${title}.cmake.in ${package_dir}/Adjoin${title}.cmake @ONLY)
  configure_file(cmake/${name}_libraries.cmake ${package_dir}/${name}_libraries.cmake COPYONLY)
  export(TARGETS adjoin_${name} NAMESPACE Adjoin::
    FILE "${PROJECT_BINARY_DIR}/${package_dir}/Adjoin${title}Targets.cmake")

  if(ADJOIN_INSTALL)
    install(TARGETS adjoin_${name} EXPORT Adjoin${title}Targets ARCHIVE DESTINATION lib)
    install(EXPORT Adjoin${title}Targets NAMESPACE Adjoin:: DESTINATION ${package_dir})
  endif()
endfunction()
