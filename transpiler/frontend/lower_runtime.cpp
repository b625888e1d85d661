// Calls of Adjoin's own runtime become the operations that they are printed from, so that
// generated code can be differentiated again.
#include "transpiler/frontend/lowering.h"
#include "transpiler/frontend/source_locations.h"

namespace adjoin {
namespace {

bool is_runtime(const clang::FunctionDecl* function) {
  const auto* space =
      llvm::dyn_cast<clang::NamespaceDecl>(function->getDeclContext()->getRedeclContext());
  return space && in_library(function) && function->getIdentifier() &&
         llvm::StringRef(space->getQualifiedNameAsString()).starts_with("adjoin");
}

}  // namespace

/// Declares a Tape, a Cache or a Blank as the memory that it stands for.
bool FunctionLowering::declare_storage(const clang::VarDecl& variable) {
  const clang::CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(
      variable.getInit() ? variable.getInit()->IgnoreImplicit() : nullptr);
  if (!construction || !variable.hasLocalStorage()) return false;
  if (declare_device_storage(variable, *construction)) return true;
  const std::string name = variable.getNameAsString();
  if (is_runtime(record, "Tape")) {
    variables_[&variable] = b_.local(tape_type(), name);
  } else if (is_runtime(record, "Blank")) {
    const Type* type = unit_.types.lower(type_argument(*record));
    storage_[&variable] = b_.local(type, name, true);
  } else if (is_runtime(record, "Cache") || is_runtime(record, "ZeroedCache")) {
    Values lengths;
    for (const Expr* argument : construction->arguments()) lengths.push_back(value(argument));
    Op* cache =
        b_.make(OpKind::Local, lengths, pointer_to(unit_.types.lower(type_argument(*record))));
    cache->cache = true;
    cache->zeroed = is_runtime(record, "ZeroedCache");
    cache->result()->name = name;
    storage_[&variable] = cache->result();
  }
  return is_runtime(record, "Tape") || storage_.contains(&variable);
}

std::optional<Value*> FunctionLowering::runtime_member(const CallSite& site) {
  const std::string name = site.callee->getNameAsString();
  const auto* variable =
      llvm::dyn_cast<clang::DeclRefExpr>(site.object_expression->IgnoreParenImpCasts());
  Value* storage = variable ? storage_.lookup(variable->getDecl()) : nullptr;
  if (storage && storage->pointee() != tape_type()) {
    if (name == "operator[]") return b_.offset(storage, value(site.arguments[0]));
    if (!name.ends_with("guard")) return storage;
    b_.make(name == "guard" ? OpKind::Guard : OpKind::Unguard, {storage});
    return nullptr;
  }

  const clang::CXXRecordDecl* owner = llvm::cast<clang::CXXMethodDecl>(site.callee)->getParent();
  const bool allocates = name.starts_with("allocate");
  if ((!storage && !is_runtime(owner, "Tape")) || (name != "push" && name != "pop" && !allocates))
    return std::nullopt;
  Values operands = {storage ? storage : either(site.object_expression)};
  for (const Expr* argument : site.arguments) {
    // Lanes are a class to C++, and a value here.
    operands.push_back(type_of(argument)->is_scalar() ? value(argument)
                                                      : b_.load(temporary(argument)));
    if (!operands.back()->type->is_value()) refuse(argument, "a class on a tape");
  }
  const OpKind kind = allocates        ? OpKind::TapeAllocate
                      : name == "push" ? OpKind::Push
                                       : OpKind::Pop;
  Op* op = b_.make(kind, operands, type_of(site.expression));
  op->zeroed = allocates && name != "allocate";
  if (site.destination) b_.store(site.destination, op->result());
  return op->results.empty() || site.destination ? nullptr : op->result();
}

/// It stays as it is written, and looks at nothing but addresses.
Value* FunctionLowering::keep_overlap_check(const Expr* call) {
  keep_opaque(call, nullptr, nullptr);
  Op* op = b_.position()->preceding();
  auto check = std::make_shared<External>(*op->external);
  for (const Type*& type : check->operand_types)
    if (type->is_pointer()) type = pointer_to(type->element, true);
  check->only_checks_overlap = true;
  op->external = check;
  return nullptr;
}

std::optional<Value*> FunctionLowering::runtime_function(const CallSite& site) {
  if (!is_runtime(site.callee)) return std::nullopt;
  const llvm::StringRef name = site.callee->getName();
  const Type* result = type_of(site.expression);
  const auto make = [&](OpKind kind) {
    Values operands;
    for (const Expr* argument : site.arguments) operands.push_back(either(argument));
    return b_.make(kind, operands, result);
  };

  if (site.callee->getQualifiedNameAsString() == "adjoin::parts::" + name.str()) {
    const std::vector<Field>& fields = type_of(site.arguments[0])->fields;
    for (const auto& [i, field] : llvm::enumerate(fields))
      if (field.access == Field::Access::Accessor && name == field.name)
        return b_.field(address(site.arguments[0]), i);
  }
  if (name == "check_separate") return keep_overlap_check(site.expression);
  if (name == "stop_gradient" && result->is_scalar()) return make(OpKind::StopGradient)->result();
  if (name == "is_literal") return make(OpKind::IsLiteral)->result();
  if (name == "has_derivative")
    return b_.make(OpKind::HasDerivative, {b_.load(address(site.arguments[0]))}, result)->result();
  if (name.starts_with("strong_") && result->is_float()) {
    Op* op = make(name == "strong_multiply" ? OpKind::Mul : OpKind::Div);
    op->strong = true;
    return op->result();
  }
  if (name == "new_blank") {
    Op* op = make(OpKind::Allocate);
    op->text = site.arguments.empty() ? "new" : "new[]";
    op->zeroed = true;
    if (site.arguments.empty()) op->add_operand(constant(int_type(), 1));
    return op->result();
  }
  // The models of a vector's own members have the same names.
  const bool is_public = site.callee->getQualifiedNameAsString() == "adjoin::" + name.str();
  if (name == "set_vector_size" ||
      (is_public && llvm::is_contained({"resize", "reserve", "undo"}, name))) {
    make(name == "undo"      ? OpKind::VectorUndo
         : name == "reserve" ? OpKind::VectorReserve
                             : OpKind::VectorResize);
    return nullptr;
  }
  return std::nullopt;
}

}  // namespace adjoin
