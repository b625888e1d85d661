#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/SmallVector.h>

namespace clang {
class Sema;
}

namespace adjoin {

/// The types that a parameter of a derivative may have. Diagnostics suggest the first.
using TypeChoices = llvm::SmallVector<clang::QualType, 3>;

/// The shadow of a parameter of type `primal`, in forward mode and in reverse mode.
TypeChoices tangent_types(clang::Sema& sema, clang::QualType primal);
TypeChoices adjoint_types(clang::Sema& sema, clang::QualType primal, clang::SourceLocation at);

/// Whether `type` is a pointer or a `std::span`, whose copies share their elements.
bool is_view(clang::QualType type);

/// Whether a parameter of this type lets a function write to its caller's memory.
bool is_writable(clang::QualType type);

/// Whether any floating-point value is held in, or reached from, an object of this type.
bool holds_floating_data(clang::Sema& sema, clang::QualType type, clang::SourceLocation at);

}  // namespace adjoin
