# Compiles this directory and those below it through ccache, unless a launcher is already set.
find_program(ADJOIN_CCACHE ccache DOC "ccache, or OFF to do without")
if(ADJOIN_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
    # Without these, ccache passes over everything that uses a precompiled header.
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    "${ADJOIN_CCACHE}")
endif()
