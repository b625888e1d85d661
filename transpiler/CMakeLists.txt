include("${PROJECT_SOURCE_DIR}/cmake/clang_libraries.cmake")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Most of a run is spent inside Clang's libraries, so more optimisation only lengthens the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")
add_compile_options(${adjoin_warnings})

file(GLOB core_sources CONFIGURE_DEPENDS
  ir/*.cpp analysis/*.cpp derive/*.cpp device/*.cpp optimize/*.cpp review/*.cpp simd/*.cpp threads/*.cpp
  driver/pipeline.cpp
  driver/device_pipeline.cpp driver/pass_runner.cpp driver/nested_derivatives.cpp)
add_library(adjoin_core STATIC ${core_sources})
target_include_directories(adjoin_core PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_features(adjoin_core PUBLIC cxx_std_20)
target_link_libraries(adjoin_core PUBLIC adjoin_llvm)

file(GLOB emit_sources CONFIGURE_DEPENDS emit/*.cpp)
add_library(adjoin_emit STATIC ${emit_sources})
target_link_libraries(adjoin_emit PUBLIC adjoin_core PRIVATE adjoin_clang)

file(GLOB frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(adjoin_frontend STATIC ${frontend_sources})
target_link_libraries(adjoin_frontend PUBLIC adjoin_core adjoin_clang)
target_compile_definitions(adjoin_frontend PRIVATE
  ADJOIN_CLANG_RESOURCE_DIR="${ADJOIN_CLANG_RESOURCE_DIR}")
target_precompile_headers(adjoin_frontend PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclCXX.h> <clang/AST/DeclTemplate.h>
  <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h> <clang/Lex/Lexer.h>
  <clang/Lex/Preprocessor.h> <clang/Sema/Lookup.h> <clang/Sema/Sema.h>)
# What ccache needs of each compiler to cache the users of a precompiled header.
target_compile_options(adjoin_frontend PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.cpp)
list(REMOVE_ITEM driver_sources ${core_sources})
add_executable(adjoin ${driver_sources})
add_executable(Adjoin::adjoin ALIAS adjoin)
target_link_libraries(adjoin PRIVATE adjoin_frontend adjoin_emit)
set_source_files_properties(driver/options.cpp PROPERTIES
  COMPILE_DEFINITIONS ADJOIN_VERSION="${PROJECT_VERSION}")
# The generator expression keeps multi-configuration generators from adding a folder.
set_target_properties(adjoin PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>"
  INSTALL_RPATH_USE_LINK_PATH ON)

# The executable finds its headers relative to itself, so the build tree has an install's shape.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include" "${PROJECT_BINARY_DIR}/share/adjoin")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include/adjoin"
  "${PROJECT_BINARY_DIR}/include/adjoin" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/rules" "${PROJECT_BINARY_DIR}/share/adjoin/rules" SYMBOLIC)
