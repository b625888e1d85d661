#pragma once

#include <clang/AST/Decl.h>

#include <cstdint>

namespace adjoin {

/// Generated code cannot reach a static local, so it must do without what the primal left there.
enum class StaticUse : std::uint8_t {
  Table,      // It gets its value once, from nothing that a caller passes. A copy will do.
  Workspace,  // Each call starts by writing to it. A local will do.
  State,      // Neither.
};

StaticUse use_of(const clang::VarDecl& variable, const clang::Stmt& body);

}  // namespace adjoin
