# Defines `adjoin_llvm` and `adjoin_clang` over the shared libraries, and ADJOIN_CLANG_RESOURCE_DIR.
#
# We ask llvm-config because ClangConfig.cmake needs a C compiler, and the development packages of
# everything that the static libraries link.
set(adjoin_clang_version 22)

function(adjoin_check_llvm_version result candidate)
  execute_process(COMMAND "${candidate}" --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version MATCHES "^${adjoin_clang_version}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(ADJOIN_LLVM_CONFIG
  NAMES llvm-config-${adjoin_clang_version} llvm-config
  VALIDATOR adjoin_check_llvm_version
  DOC "llvm-config of the Clang that Adjoin is built on")
if(ADJOIN_LLVM_CONFIG)
  execute_process(COMMAND "${ADJOIN_LLVM_CONFIG}" --includedir
    OUTPUT_VARIABLE llvm_include_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND "${ADJOIN_LLVM_CONFIG}" --libdir
    OUTPUT_VARIABLE llvm_library_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_library(ADJOIN_LLVM_LIBRARY LLVM PATHS "${llvm_library_dir}" NO_DEFAULT_PATH)
  find_library(ADJOIN_CLANG_LIBRARY clang-cpp PATHS "${llvm_library_dir}" NO_DEFAULT_PATH)
  find_path(ADJOIN_CLANG_RESOURCE_DIR include/stddef.h
    PATHS "${llvm_library_dir}/clang/${adjoin_clang_version}" NO_DEFAULT_PATH)
endif()
if(NOT ADJOIN_LLVM_LIBRARY OR NOT ADJOIN_CLANG_LIBRARY OR NOT ADJOIN_CLANG_RESOURCE_DIR
   OR NOT EXISTS "${llvm_include_dir}/clang/Sema/Sema.h")
  message(FATAL_ERROR
    "Adjoin needs Clang ${adjoin_clang_version}'s headers and shared libraries. On Debian, run\n"
    "  ${PROJECT_SOURCE_DIR}/scripts/install-dependencies\n"
    "Elsewhere, set ADJOIN_LLVM_CONFIG to the path of that version's llvm-config.")
endif()

add_library(adjoin_llvm INTERFACE)
target_include_directories(adjoin_llvm SYSTEM INTERFACE "${llvm_include_dir}")
target_link_libraries(adjoin_llvm INTERFACE "${ADJOIN_LLVM_LIBRARY}")

add_library(adjoin_clang INTERFACE)
target_link_libraries(adjoin_clang INTERFACE "${ADJOIN_CLANG_LIBRARY}" adjoin_llvm)
