# cmake -Dsettings=FILE -Dresponse_file=FILE -P write_flags.cmake
#
# Turns the settings that adjoin_differentiate() recorded into flags, in the order in which CMake
# gives them to the compiler. This runs during the build, when generator expressions have values.
cmake_minimum_required(VERSION 3.25)
include("${settings}")
set(text "")

# Adds each item of the list named `items`, after `prefix`, as one quoted word.
function(add_words prefix items)
  foreach(item IN LISTS ${items})
    if(NOT item STREQUAL "")
      string(REGEX REPLACE "[\\\\\"]" "\\\\\\0" item "${item}")
      string(APPEND text "\"${prefix}${item}\"\n")
    endif()
  endforeach()
  set(text "${text}" PARENT_SCOPE)
endfunction()

function(add_options items)
  foreach(item IN LISTS ${items})
    if(item MATCHES "^SHELL:(.*)")
      string(APPEND text "${CMAKE_MATCH_1}\n")
    else()
      add_words("" item)
    endif()
  endforeach()
  set(text "${text}" PARENT_SCOPE)
endfunction()

add_words(--target= project_CXX_COMPILER_TARGET)
add_words(--sysroot= project_SYSROOT)

if(target_TYPE MATCHES "^(SHARED|MODULE)_LIBRARY$")
  if(target_DEFINE_SYMBOL STREQUAL "")
    string(MAKE_C_IDENTIFIER "${target}_EXPORTS" target_DEFINE_SYMBOL)
  endif()
  add_words(-D target_DEFINE_SYMBOL)
endif()
add_words(-D target_COMPILE_DEFINITIONS)
add_words(-D source_COMPILE_DEFINITIONS)

set(directories ${source_INCLUDE_DIRECTORIES})
if(project_INCLUDE_CURRENT_DIR)
  list(APPEND directories "${target_BINARY_DIR}" "${target_SOURCE_DIR}")
endif()
list(APPEND directories ${target_INCLUDE_DIRECTORIES})
# With -I/usr/include, the standard library's #include_next finds nothing.
list(REMOVE_ITEM directories "" ${project_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
add_words(-I directories)

set(dialect gnu++)
if(NOT target_CXX_EXTENSIONS STREQUAL "" AND NOT target_CXX_EXTENSIONS)
  set(dialect c++)
endif()
set(standard ${project_CXX_STANDARD_DEFAULT})
if(target_CXX_STANDARD)
  set(standard ${target_CXX_STANDARD})
endif()
foreach(year 17 20 23 26)
  if("cxx_std_${year}" IN_LIST target_COMPILE_FEATURES
     AND (standard LESS year OR standard EQUAL 98))
    set(standard ${year})
  endif()
endforeach()
# CMake passes no -std when the compiler's default will do, and then one among the flags wins.
string(APPEND text "-std=${dialect}${standard}\n${project_CXX_FLAGS} ${project_CXX_CONFIG_FLAGS}\n")
if(target_CXX_STANDARD OR NOT standard EQUAL project_CXX_STANDARD_DEFAULT)
  string(APPEND text "-std=${dialect}${standard}\n")
endif()

string(APPEND text "${target_COMPILE_FLAGS}\n")
add_options(target_COMPILE_OPTIONS)
string(APPEND text "${source_COMPILE_FLAGS}\n")
add_options(source_COMPILE_OPTIONS)

if(NOT source_SKIP_PRECOMPILE_HEADERS)
  list(TRANSFORM target_PRECOMPILE_HEADERS REPLACE "^[<\"](.*)[>\"]$" "\\1")
  add_words(--include= target_PRECOMPILE_HEADERS)
endif()

file(WRITE "${response_file}" "${text}")
