# A user's project. Each gradient's value depends on settings that reach Adjoin in different ways.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

if(ADJOIN_URL)
  include(FetchContent)
  FetchContent_Declare(Adjoin GIT_REPOSITORY "${ADJOIN_URL}" GIT_TAG main
    SOURCE_DIR "${CMAKE_BINARY_DIR}/adjoin" BINARY_DIR "${ADJOIN_BINARY_DIR}")
  FetchContent_MakeAvailable(Adjoin)
else()
  find_package(Adjoin 0.1 REQUIRED)
endif()

add_subdirectory(library)
adjoin_differentiate(library SOURCES library/model.cpp)

add_executable(train main.cpp a/model.cpp b/model.cpp)
target_compile_definitions(train PRIVATE SET_BEFORE=2)
adjoin_differentiate(train SOURCES a/model.cpp b/model.cpp)

set(SET_AFTER 3 CACHE STRING "A factor in a/model.cpp")
target_compile_definitions(train PRIVATE SET_AFTER=${SET_AFTER} "QUOTED=\"a b\\\\\"")
target_compile_options(train PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-D IN_OPTION=5>"
  $<$<COMPILE_LANGUAGE:C>:-DSET_BEFORE=0>)
set_source_files_properties(b/model.cpp PROPERTIES COMPILE_DEFINITIONS ON_SOURCE=7)
string(APPEND CMAKE_CXX_FLAGS " -DIN_FLAGS=11")
target_link_libraries(train library)
