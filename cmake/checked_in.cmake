# Generated source that is kept in the source tree. It is made in the build tree and then copied or
# compared, so that neither an error nor a clean can remove it.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

if(CMAKE_SCRIPT_MODE_FILE)
  file(SHA256 "${fresh}" wanted)
  file(SHA256 "${kept}" found)
  if(mode STREQUAL "UPDATE")
    file(COPY_FILE "${fresh}" "${kept}" ONLY_IF_DIFFERENT)
  elseif(NOT found STREQUAL wanted)
    message(FATAL_ERROR "${kept} is stale. Build with -DADJOIN_CHECKED_IN=UPDATE, and commit it.")
  endif()
  return()
endif()

set(ADJOIN_CHECKED_IN UPDATE CACHE STRING
  "What a build does with checked-in derivatives: UPDATE them, CHECK them, or only USE them")
set_property(CACHE ADJOIN_CHECKED_IN PROPERTY STRINGS UPDATE CHECK USE)

function(_adjoin_use_checked_in target source kept fresh options headers)
  set(mode "${ADJOIN_CHECKED_IN}")
  if(NOT mode MATCHES "^(UPDATE|CHECK|USE)$")
    message(FATAL_ERROR "ADJOIN_CHECKED_IN is '${mode}', and must be UPDATE, CHECK or USE")
  elseif(NOT TARGET Adjoin::adjoin AND NOT mode STREQUAL "USE")
    message(FATAL_ERROR "this build of Adjoin has only the runtime; set ADJOIN_CHECKED_IN to USE")
  elseif(NOT EXISTS "${kept}" AND NOT mode STREQUAL "UPDATE")
    message(FATAL_ERROR "${kept} is missing. Build with -DADJOIN_CHECKED_IN=UPDATE, and commit it.")
  elseif(NOT EXISTS "${kept}")
    file(WRITE "${kept}" "#error Adjoin has not written this file yet\n")
  endif()
  _adjoin_copy_properties(${target} "${source}" "${kept}")
  set_property(SOURCE "${kept}" TARGET_DIRECTORY ${target} PROPERTY ADJOIN_OUTPUT TRUE)
  target_sources(${target} PRIVATE "${kept}")
  if(mode STREQUAL "USE")
    return()
  endif()

  get_target_property(target_dir ${target} SOURCE_DIR)
  get_directory_property(config DIRECTORY "${target_dir}" DEFINITION CMAKE_BUILD_TYPE)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    list(GET CMAKE_CONFIGURATION_TYPES 0 config)
  endif()
  list(APPEND options --placed-at "${kept}")
  _adjoin_add_command(${target} "${source}" "${config}" "${fresh}" "${options}" "${headers}")
  set(stamp "${fresh}.${mode}")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" -Dmode=${mode} "-Dfresh=${fresh}" "-Dkept=${kept}"
      -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS "${fresh}" "${kept}"
    COMMENT "Comparing ${kept}"
    VERBATIM)
  set_property(SOURCE "${kept}" TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS "${stamp}")
  _adjoin_await(${target} "${stamp}")
endfunction()
