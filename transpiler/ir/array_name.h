#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// The name of `value`, or of the innermost variable or member that it points into. May be empty.
inline std::string name_behind(const Value* value) {
  const Op* op = value->op;
  if (!value->name.empty() || !op || !(op->is_address() || op->is(OpKind::VectorData)))
    return value->name;
  const Field* field = field_at(value);
  if (field && field->access == Field::Access::Member && !field->type->is_scalar())
    return field->name;
  return name_behind(op->operand(0));
}

}  // namespace adjoin
