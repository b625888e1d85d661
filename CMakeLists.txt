cmake_minimum_required(VERSION 3.25)
project(Adjoin VERSION 0.1.0 LANGUAGES CXX)

option(ADJOIN_WERROR "Treat warnings in Adjoin's own code as errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()
set(adjoin_warnings -Wall -Wextra $<$<BOOL:${ADJOIN_WERROR}>:-Werror>)

include(cmake/ccache.cmake)
add_subdirectory(transpiler)
