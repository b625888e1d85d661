#pragma once

#include "transpiler/frontend/type_lowering.h"

namespace adjoin {

/// What a Cache or a Blank holds, if a lambda's `capture` refers to one; otherwise null. The
/// capture then stands for that memory, as the variable does.
inline clang::QualType captured_storage(const clang::FieldDecl& capture) {
  const auto* owner = llvm::dyn_cast<clang::CXXRecordDecl>(capture.getParent());
  const clang::CXXRecordDecl* record = capture.getType()->getPointeeCXXRecordDecl();
  const bool is_storage = owner && owner->isLambda() && capture.getType()->isReferenceType() &&
                          (is_runtime(record, "Cache") || is_runtime(record, "ZeroedCache") ||
                           is_runtime(record, "Blank"));
  return is_storage ? type_argument(*record) : clang::QualType();
}

}  // namespace adjoin
