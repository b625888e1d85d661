include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

# adjoin_differentiate(<target> SOURCES <file>... [OPTIONS <option of adjoin>...])
#
# Passes each source through Adjoin, with the flags that the target would compile it with, and
# compiles the result in its place, in the same language: C++ or CUDA. Links Adjoin::runtime,
# publicly.
function(adjoin_differentiate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  if(NOT arg_SOURCES OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: adjoin_differentiate(<target> SOURCES <file>... [OPTIONS ...])")
  endif()
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "adjoin_differentiate: '${target}' is not a target")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  if(imported OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "adjoin_differentiate: '${target}' compiles no sources")
  endif()

  # Not target_link_libraries, whose keyword and plain forms cannot be mixed on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Adjoin::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Adjoin::runtime)

  # Wait for the end of the target's directory, so that flags set after this call count too.
  get_target_property(target_dir ${target} SOURCE_DIR)
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directory AND NOT directory STREQUAL target_dir)
    get_directory_property(directory DIRECTORY "${directory}" PARENT_DIRECTORY)
  endwhile()
  if(NOT directory)
    set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()

  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    get_property(seen TARGET ${target} PROPERTY ADJOIN_SOURCES)
    if(NOT source IN_LIST seen)
      set_property(TARGET ${target} APPEND PROPERTY ADJOIN_SOURCES "${source}")
      cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${directory}]==]
        CALL _adjoin_replace_source ${target} [==[${source}]==] [==[${arg_OPTIONS}]==])")
    endif()
  endforeach()
endfunction()

# Takes `source` out of the target, and lists the target's generated headers in `headers_var`.
function(_adjoin_take_source target source headers_var)
  get_target_property(target_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  get_property(entries TARGET ${target} PROPERTY SOURCES)
  set(kept "")
  set(headers "")
  foreach(entry IN LISTS entries)
    cmake_path(ABSOLUTE_PATH entry BASE_DIRECTORY "${target_dir}" NORMALIZE OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}")
      cmake_path(ABSOLUTE_PATH entry BASE_DIRECTORY "${binary_dir}" NORMALIZE OUTPUT_VARIABLE path)
    endif()
    if(path STREQUAL source)
      continue()
    endif()
    list(APPEND kept "${entry}")
    get_source_file_property(generated "${path}" TARGET_DIRECTORY ${target} GENERATED)
    if(generated AND NOT path MATCHES "\\.(c|cc|cpp|cxx|cu|o)$")
      list(APPEND headers "${path}")
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES "${kept}")
  set(${headers_var} "${headers}" PARENT_SCOPE)
endfunction()

# Records what decides the flags of `source`, for write_flags.cmake. The file is written once
# generator expressions have values, and changes only when a setting does.
function(_adjoin_record_settings target source language config file)
  get_target_property(target_dir ${target} SOURCE_DIR)
  string(TOUPPER "${config}" upper)
  set(text "set(target ${target})\nset(language ${language})\n")
  set(variables FLAGS FLAGS_${upper} STANDARD_DEFAULT COMPILER_TARGET IMPLICIT_INCLUDE_DIRECTORIES)
  set(properties CXX_STANDARD CXX_EXTENSIONS PRECOMPILE_HEADERS)
  if(language STREQUAL "CUDA")
    list(APPEND variables COMPILER_ID COMPILER_TOOLKIT_ROOT COMPILE_FEATURES
      ARCHITECTURES_ALL ARCHITECTURES_ALL_MAJOR ARCHITECTURES_NATIVE)
    set(properties CXX_STANDARD CUDA_STANDARD CUDA_EXTENSIONS CUDA_ARCHITECTURES
      CUDA_SEPARABLE_COMPILATION)
  endif()
  list(TRANSFORM variables PREPEND ${language}_)
  foreach(name ${variables} CXX_STANDARD_DEFAULT SYSROOT INCLUDE_CURRENT_DIR)
    get_directory_property(value DIRECTORY "${target_dir}" DEFINITION CMAKE_${name})
    string(REPLACE "FLAGS_${upper}" "CONFIG_FLAGS" name ${name})
    string(APPEND text "set(project_${name} [==[${value}]==])\n")
  endforeach()
  foreach(name TYPE SOURCE_DIR BINARY_DIR DEFINE_SYMBOL ${properties} COMPILE_FEATURES
      COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_FLAGS COMPILE_OPTIONS)
    string(APPEND text
      "set(target_${name} [==[$<GENEX_EVAL:$<TARGET_PROPERTY:${target},${name}>>]==])\n")
  endforeach()
  foreach(name COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_FLAGS COMPILE_OPTIONS
      SKIP_PRECOMPILE_HEADERS)
    get_property(value SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY ${name})
    string(APPEND text "set(source_${name} [==[${value}]==])\n")
  endforeach()
  file(GENERATE OUTPUT "${file}" CONTENT "${text}" TARGET ${target}
    CONDITION "$<AND:$<CONFIG:${config}>,$<COMPILE_LANGUAGE:${language}>>")
endfunction()

# Sets `language_var` to CXX or CUDA.
function(_adjoin_find_language target source language_var)
  get_property(language SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY LANGUAGE)
  if(NOT language AND source MATCHES "\\.cu$")
    message(FATAL_ERROR "adjoin_differentiate: '${source}' needs the CUDA language; "
      "add CUDA to project(), or call enable_language(CUDA)")
  elseif(NOT language STREQUAL "CUDA")
    set(language CXX)
  endif()
  set(${language_var} ${language} PARENT_SCOPE)
endfunction()

# Adds the command that writes `output`, and gives it the properties of `source`.
function(_adjoin_add_command target source config output options headers)
  _adjoin_find_language(${target} "${source}" language)
  _adjoin_record_settings(${target} "${source}" ${language} "${config}" "${output}.cmake")
  get_property(declared SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY OBJECT_DEPENDS)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${CMAKE_SOURCE_DIR}" OUTPUT_VARIABLE shown)
  set(write_flags "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_flags.cmake")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-Dsettings=${output}.cmake" "-Dresponse_file=${output}.flags"
      -P "${write_flags}"
    COMMAND Adjoin::adjoin "${source}" -o "${output}" --depfile "${output}.d" ${options}
      -- "@${output}.flags"
    DEPENDS "${source}" "${output}.cmake" "${write_flags}" "$<TARGET_FILE:Adjoin::adjoin>"
      ${declared} ${headers}
    DEPFILE "${output}.d"
    COMMENT "Differentiating ${shown}"
    VERBATIM)

  set_source_files_properties("${output}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED TRUE)
  if(language STREQUAL "CUDA" OR source MATCHES "\\.cu$")
    set_source_files_properties("${output}" TARGET_DIRECTORY ${target}
      PROPERTIES LANGUAGE ${language})
  endif()
  foreach(name COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_FLAGS COMPILE_OPTIONS
      SKIP_PRECOMPILE_HEADERS SKIP_UNITY_BUILD_INCLUSION)
    get_property(value SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY ${name})
    if(NOT "${value}" STREQUAL "")
      set_property(SOURCE "${output}" TARGET_DIRECTORY ${target} PROPERTY ${name} "${value}")
    endif()
  endforeach()

  # A target runs only the commands of its own directory.
  get_target_property(target_dir ${target} SOURCE_DIR)
  if(NOT target_dir STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    string(MD5 hash "${output}")
    add_custom_target(adjoin_${hash} DEPENDS "${output}")
    get_property(earlier TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
    if(earlier)
      add_dependencies(adjoin_${hash} ${earlier})
    endif()
    add_dependencies(${target} adjoin_${hash})
  endif()
endfunction()

function(_adjoin_replace_source target source options)
  _adjoin_take_source(${target} "${source}" headers)

  # a/model.cpp becomes <target>.adjoin/a/model.adjoin.cpp, apart from b/model.cpp.
  get_target_property(target_dir ${target} SOURCE_DIR)
  get_target_property(binary_dir ${target} BINARY_DIR)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${target_dir}" OUTPUT_VARIABLE name)
  string(REPLACE "../" "__/" name "${name}")
  string(REGEX REPLACE "\\.[^./]+$" ".adjoin\\0" name "${name}")

  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES)
      set(output "${binary_dir}/${target}.adjoin/${config}/${name}")
      _adjoin_add_command(${target} "${source}" ${config} "${output}" "${options}" "${headers}")
      target_sources(${target} PRIVATE "$<$<CONFIG:${config}>:${output}>")
    endforeach()
  else()
    set(output "${binary_dir}/${target}.adjoin/${name}")
    get_directory_property(config DIRECTORY "${target_dir}" DEFINITION CMAKE_BUILD_TYPE)
    _adjoin_add_command(${target} "${source}" "${config}" "${output}" "${options}" "${headers}")
    target_sources(${target} PRIVATE "${output}")
  endif()
endfunction()
