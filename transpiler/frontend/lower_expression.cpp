#include <llvm/Support/SaveAndRestore.h>

#include "transpiler/frontend/lowering.h"

namespace adjoin {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

/// Looks through the nodes that do nothing at run time.
const Expr* unwrap(const Expr* e) {
  while (true) {
    const Expr* inner = e->IgnoreParens();
    if (const auto* full = dyn_cast<clang::ExprWithCleanups>(inner)) inner = full->getSubExpr();
    if (const auto* given = dyn_cast<clang::CXXDefaultArgExpr>(inner)) inner = given->getExpr();
    if (const auto* argument = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(inner))
      inner = argument->getReplacement();
    if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(inner))
      inner = rewritten->getSemanticForm();
    if (inner == e) return e;
    e = inner;
  }
}

std::optional<OpKind> op_kind(clang::BinaryOperatorKind kind) {
  switch (kind) {
    case clang::BO_Add:
      return OpKind::Add;
    case clang::BO_Sub:
      return OpKind::Sub;
    case clang::BO_Mul:
      return OpKind::Mul;
    case clang::BO_Div:
      return OpKind::Div;
    case clang::BO_Rem:
      return OpKind::Rem;
    case clang::BO_And:
      return OpKind::And;
    case clang::BO_Or:
      return OpKind::Or;
    case clang::BO_Xor:
      return OpKind::Xor;
    case clang::BO_Shl:
      return OpKind::Shl;
    case clang::BO_Shr:
      return OpKind::Shr;
    case clang::BO_EQ:
      return OpKind::Eq;
    case clang::BO_NE:
      return OpKind::Ne;
    case clang::BO_LT:
      return OpKind::Lt;
    case clang::BO_LE:
      return OpKind::Le;
    case clang::BO_GT:
      return OpKind::Gt;
    case clang::BO_GE:
      return OpKind::Ge;
    default:
      return std::nullopt;
  }
}

long double to_long_double(const llvm::APFloat& number) {
  std::array<char, 64> digits{};
  number.convertToHexString(digits.data(), 0, false, llvm::APFloat::rmNearestTiesToEven);
  return std::strtold(digits.data(), nullptr);
}

/// Whether a function of a factorisation needs the derivatives of the factors, if it uses `field`.
bool looks_at_factors(const clang::FunctionDecl& user, const clang::FieldDecl& field) {
  if (!is_one_of(field.getName(), {"m_lu", "m_matrix"}) || is_model(&user)) return false;
  // One that works in place leaves its factors in the caller's matrix.
  return !in_eigen(&user) || is_eigen(field.getType()->getAsCXXRecordDecl(), "Ref") ||
         (!user.isDefaulted() && !isa<clang::CXXConstructorDecl>(user) &&
          !is_one_of(user.getNameAsString(), {"compute", "rows", "cols"}));
}

std::string describe(const Expr* e) {
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e))
    return std::string("this kind of conversion (") + conversion->getCastKindName() + ")";
  return std::string("this kind of expression (") + e->getStmtClassName() + ")";
}

/// Whether it is a floating literal, or a constant global, perhaps negated or converted.
bool is_fixed_number(const Value* value) {
  if (!value->type->is_float()) return false;
  if (value->defined_by(OpKind::Neg) || value->defined_by(OpKind::Cast))
    return is_fixed_number(value->op->operand(0));
  const Value* address = value->defined_by(OpKind::Load) ? value->op->operand(0) : nullptr;
  return value->is_constant() ||
         (address && address->defined_by(OpKind::Global) && address->type->points_to_const);
}

}  // namespace

/// Its value, if the compiler knows it.
Value* FunctionLowering::evaluate(const Expr* e) {
  Expr::EvalResult result;
  const Type* type = type_of(e);
  if (!type->is_scalar() || !e->EvaluateAsRValue(result, unit_.context) || result.HasSideEffects)
    return nullptr;
  if (result.Val.isFloat()) return real_constant(type, to_long_double(result.Val.getFloat()));
  if (!result.Val.isInt()) return nullptr;
  return constant(type, result.Val.getInt().extOrTrunc(64).getSExtValue());
}

Value* FunctionLowering::convert(Value* operand, const Type* type) {
  if (type->is_bool() && !operand->type->is_bool() && !operand->type->is_enum)
    return b_.binary(OpKind::Ne, operand, zero(operand->type));
  return b_.cast(operand, type);
}

Value* FunctionLowering::value(const Expr* e) {
  e = unwrap(e);
  const Type* type = type_of(e);
  if (!type->is_scalar() && !type->is_void())
    refuse(e, "a value of type '" + e->getType().getAsString(unit_.types.policy()) + "'");
  if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(e)) return value(member->getExpr());
  if (Value* made = type->is_descriptor() ? descriptor(e, type) : nullptr) return made;
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) return cast_value(*conversion);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(e)) return binary(*operation);
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(e)) return unary(*operation);
  if (const auto* invocation = dyn_cast<clang::CallExpr>(e)) return call(*invocation);
  switch (e->getStmtClass()) {
    case Stmt::ConditionalOperatorClass: {
      const auto* c = cast<clang::ConditionalOperator>(e);
      return choose(
          value(c->getCond()), [&] { return value(c->getTrueExpr()); },
          [&] { return value(c->getFalseExpr()); });
    }
    case Stmt::PseudoObjectExprClass:
      return grid_value(*cast<clang::PseudoObjectExpr>(e));
    case Stmt::CXXThisExprClass:
      return this_;
    case Stmt::CXXNewExprClass:
      return lower_new(*cast<clang::CXXNewExpr>(e));
    case Stmt::CXXDeleteExprClass:
      lower_delete(*cast<clang::CXXDeleteExpr>(e));
      return nullptr;
    case Stmt::CXXThrowExprClass:
      lower_throw(*cast<clang::CXXThrowExpr>(e));
      return nullptr;
    case Stmt::ArrayInitIndexExprClass:
      return convert(array_index_, type);
    case Stmt::CXXNullPtrLiteralExprClass:
    case Stmt::CXXScalarValueInitExprClass:
    case Stmt::ImplicitValueInitExprClass:
      return type->is_void() ? nullptr : zero(type);
    case Stmt::InitListExprClass: {
      const auto* list = cast<clang::InitListExpr>(e);
      return list->getNumInits() == 0 ? zero(type) : value(list->getInit(0));
    }
    default:
      if (Value* known = evaluate(e)) return known;
      if (const auto* folded = dyn_cast<clang::ConstantExpr>(e)) return value(folded->getSubExpr());
      refuse(e, describe(e));
  }
}

Value* FunctionLowering::address(const Expr* e) {
  e = unwrap(e);
  // A copy will do for a member that cannot change.
  const Expr* declared = e->IgnoreParenNoopCasts(unit_.context);
  if (Value* member = declared->getType().isConstQualified() || declared->isXValue()
                          ? descriptor_member(e)
                          : nullptr)
    return b_.spill(member);
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) return cast_address(*conversion);
  if (const auto* invocation = dyn_cast<clang::CallExpr>(e)) return call(*invocation);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(e)) {
    if (operation->isAssignmentOp()) return assign(*operation);
    if (operation->isPtrMemOp()) return member_through_pointer(*operation);
    discard(operation->getLHS());
    return address(operation->getRHS());
  }
  switch (e->getStmtClass()) {
    case Stmt::DeclRefExprClass:
      return variable_address(cast<clang::DeclRefExpr>(e)->getDecl(), e);
    case Stmt::OpaqueValueExprClass: {
      Value* bound = bound_.lookup(cast<clang::OpaqueValueExpr>(e));
      if (!bound) refuse(e, describe(e));
      return bound;
    }
    case Stmt::ConstantExprClass:
      return address(cast<clang::ConstantExpr>(e)->getSubExpr());
    case Stmt::InitListExprClass:
      return address(cast<clang::InitListExpr>(e)->getInit(0));
    case Stmt::MaterializeTemporaryExprClass: {
      const auto* made = cast<clang::MaterializeTemporaryExpr>(e);
      const std::size_t before = cleanups_.size();
      Value* object = temporary(made->getSubExpr());
      if (made->getExtendingDecl() && cleanups_.size() > before &&
          cleanups_.back().object == object) {
        extended_.push_back(cleanups_.back());
        cleanups_.pop_back();
      }
      return object;
    }
    case Stmt::ArraySubscriptExprClass: {
      const auto* subscript = cast<clang::ArraySubscriptExpr>(e);
      Value* base = value(subscript->getBase());
      return arithmetic(clang::BO_Add, base, value(subscript->getIdx()), e);
    }
    case Stmt::MemberExprClass: {
      const auto* member = cast<clang::MemberExpr>(e);
      const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
      if (field) return member_address(either(member->getBase()), field);
      discard(member->getBase());
      return variable_address(member->getMemberDecl(), e);
    }
    case Stmt::UnaryOperatorClass: {
      const auto* operation = cast<clang::UnaryOperator>(e);
      if (operation->getOpcode() == clang::UO_Deref) return value(operation->getSubExpr());
      if (!operation->isIncrementDecrementOp()) refuse(e, describe(e));
      Value* target = address(operation->getSubExpr());
      step(*operation, target);
      return target;
    }
    case Stmt::ConditionalOperatorClass: {
      const auto* c = cast<clang::ConditionalOperator>(e);
      return choose(
          value(c->getCond()), [&] { return either(c->getTrueExpr()); },
          [&] { return either(c->getFalseExpr()); });
    }
    case Stmt::PredefinedExprClass:
      return address(cast<clang::PredefinedExpr>(e)->getFunctionName());
    case Stmt::StringLiteralClass: {
      Op* op = b_.make(OpKind::Global, {}, unit_.types.address_of(e->getType()));
      llvm::raw_string_ostream stream(op->text);
      cast<clang::StringLiteral>(e)->outputString(stream);
      return op->result();
    }
    default:
      refuse(e, describe(e));
  }
}

void FunctionLowering::discard(const Expr* e) {
  const Type* type = type_of(e);
  if (e->isGLValue() || type->is_scalar() || type->is_void())
    either(e);
  else
    temporary(e);
}

/// The value of a glvalue.
Value* FunctionLowering::read(const Expr* e) {
  e = unwrap(e);
  if (is_in_lockstep(e)) return load_in_lockstep(address(e));
  if (e->getType().isVolatileQualified() && !isa<clang::DeclRefExpr>(e))
    refuse(e, "a volatile access");
  if (Value* member = descriptor_member(e)) return member;
  if (const auto* c = dyn_cast<clang::ConditionalOperator>(e)) {
    const auto side = [&](const Expr* s) { return s->isGLValue() ? read(s) : value(s); };
    return choose(
        value(c->getCond()), [&] { return side(c->getTrueExpr()); },
        [&] { return side(c->getFalseExpr()); });
  }
  // The user's floating constants keep their names; sizes are worth more to the analyses as
  // numbers.
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(e);
      name && !variables_.contains(name->getDecl())) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    const bool keeps_name = e->getType()->isFloatingType() && variable && !in_library(variable) &&
                            !is_third_party(variable) && unit_.types.is_nameable(variable) &&
                            !isa<clang::VarTemplateSpecializationDecl>(variable);
    if (Value* known = keeps_name ? nullptr : evaluate(e)) return known;
  }
  const llvm::SaveAndRestore location(b_.location, at(e->getExprLoc()));
  Value* pointer = address(e);
  if (!pointer->pointee()->is_scalar()) refuse(e, describe(e));
  return b_.load(pointer);
}

Value* FunctionLowering::variable_address(const clang::ValueDecl* decl, const Expr* e) {
  if (Value* local = variables_.lookup(decl)) return local;
  if (decl->hasAttr<clang::CUDASharedAttr>()) return shared_address(*cast<clang::VarDecl>(decl));
  if (decl->hasAttr<clang::OMPThreadPrivateDeclAttr>()) refuse(e, "a 'threadprivate' variable");
  if (const auto* own = dyn_cast<clang::VarDecl>(decl);
      own && own->getTLSKind() != clang::VarDecl::TLS_None &&
      unit_.context.getLangOpts().OpenMP != 0)
    make_hint(b_, Hint::Serial);
  if (storage_.contains(decl))
    refuse(e, "this use of '" + decl->getNameAsString() + "'; pass on its data()");
  if (const auto* binding = dyn_cast<clang::BindingDecl>(decl))
    return address(binding->getBinding());
  const auto* function = dyn_cast<clang::FunctionDecl>(decl);
  if (function && !has_object(function) && (is_on_host() || unit_.types.is_nameable(decl)))
    return unit_.dispatchers.address_of(b_, *function, unit_.types.address_of(e->getType()));
  if (!unit_.types.is_nameable(decl) || isa<clang::VarTemplateSpecializationDecl>(decl) ||
      !isa<clang::VarDecl>(decl)) {
    const auto* variable = dyn_cast<clang::VarDecl>(decl);
    if (!variable || !variable->isUsableInConstantExpressions(unit_.context) ||
        !variable->getAnyInitializer())
      refuse(e, "a use of '" + decl->getNameAsString() + "', which generated code cannot name");
    return temporary(variable->getAnyInitializer());
  }
  Op* op = b_.make(OpKind::Global, {}, unit_.types.address_of(e->getType()));
  op->text = unit_.types.qualified_name(decl);
  return op->result();
}

Value* FunctionLowering::member_address(Value* object, const clang::FieldDecl* field) {
  if (overlaid_member(field->getParent())) return overlaid_address(object, *field);
  if (object->pointee()->is_modelled)
    throw InputError(b_.location, "cannot differentiate this use of '" +
                                      field->getParent()->getNameAsString() + "'");
  function_.reads_factors |=
      object->pointee()->is_factorization && looks_at_factors(declaration_, *field);
  if (!object->pointee()->is_record()) {
    if (object->pointee()->is_descriptor())
      throw InputError(b_.location,
                       "cannot differentiate code that refers to the option '" +
                           field->getNameAsString() + "' in place",
                       {{nullptr, "read it, or assign to it"}});
    const char* what = field->getParent()->isUnion() ? "the union member '" : "the member '";
    throw InputError(
        b_.location, "cannot differentiate through " + (what + field->getNameAsString()) + "'",
        {{nullptr, "keep data that carries a derivative in a struct with no union or bit-field"}});
  }
  Value* member = b_.field(object, TypeLowering::field_index(field));
  return field->getType()->isReferenceType() ? b_.load(member) : member;
}

Value* FunctionLowering::to_base(Value* object, const clang::CastExpr& e) {
  QualType from = e.getSubExpr()->getType();
  if (from->isPointerType()) from = from->getPointeeType();
  if (object->pointee()->is_modelled)
    refuse(&e, "this use of '" + from->getAsCXXRecordDecl()->getNameAsString() + "'");
  for (const clang::CXXBaseSpecifier* base : e.path()) {
    object = object->pointee()->is_record()
                 ? b_.field(object,
                            TypeLowering::base_index(from->getAsCXXRecordDecl(), base->getType()))
                 : b_.cast(object, pointer_to(unit_.types.lower(base->getType()),
                                              object->type->points_to_const));
    from = base->getType();
  }
  return object;
}

Value* FunctionLowering::cast_value(const clang::CastExpr& e) {
  const Expr* operand = e.getSubExpr();
  const Type* type = type_of(&e);
  switch (e.getCastKind()) {
    case clang::CK_LValueToRValue:
      return read(operand);
    case clang::CK_NoOp:
      if (e.getType()->isMemberPointerType() && type != type_of(operand))
        refuse(&e, "this conversion of a pointer to a member");
      // A function pointer may lose its `noexcept`.
      return e.getType()->isFunctionPointerType() ? b_.cast(value(operand), type) : value(operand);
    case clang::CK_ConstructorConversion:
    case clang::CK_UserDefinedConversion:
      return value(operand);
    case clang::CK_ToVoid:
      discard(operand);
      return nullptr;
    case clang::CK_NullToPointer:
    case clang::CK_NullToMemberPointer:
      return zero(type);
    case clang::CK_FunctionToPointerDecay:
      return address(operand);
    case clang::CK_ArrayToPointerDecay: {
      Value* array = address(operand);
      const bool is_dynamic =
          array->defined_by(OpKind::Shared) && operand->getType()->isIncompleteArrayType();
      return operand->getType()->isVariableArrayType() || is_dynamic ? array : b_.decay(array);
    }
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
      return to_base(value(operand), e);
    case clang::CK_Dynamic:
      return checked_downcast(e);
    case clang::CK_LValueToRValueBitCast:
      if (!type_of(operand)->is_scalar()) refuse(&e, "a bit_cast of an object");
      return b_.pure(OpKind::Bitcast, {read(operand)}, type);
    case clang::CK_BaseToDerived:
    case clang::CK_BitCast:
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingCast:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingToIntegral:
    case clang::CK_PointerToBoolean:
    case clang::CK_MemberPointerToBoolean:
    case clang::CK_PointerToIntegral:
      return convert(value(operand), type);
    case clang::CK_IntegralToPointer:
      // `MPI_IN_PLACE` is `(void*)1`, which points at nothing.
      if (Value* mark = evaluate(operand); mark && mark->is_constant(1) && type->element->is_void())
        return b_.make(OpKind::Cast, {mark}, type)->result();
      [[fallthrough]];
    default:
      refuse(&e, describe(&e));
  }
}

Value* FunctionLowering::cast_address(const clang::CastExpr& e) {
  switch (e.getCastKind()) {
    case clang::CK_NoOp:
      if (e.getType()->isFunctionType())
        return b_.cast(address(e.getSubExpr()), unit_.types.address_of(e.getType()));
      [[fallthrough]];
    case clang::CK_UserDefinedConversion:
      return address(e.getSubExpr());
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
      return to_base(address(e.getSubExpr()), e);
    case clang::CK_Dynamic:
      return checked_downcast(e);
    case clang::CK_BaseToDerived:
    case clang::CK_LValueBitCast:
      return b_.cast(address(e.getSubExpr()), unit_.types.address_of(e.getType()));
    default:
      refuse(&e, describe(&e));
  }
}

Value* FunctionLowering::unary(const clang::UnaryOperator& e) {
  const Expr* operand = e.getSubExpr();
  switch (e.getOpcode()) {
    case clang::UO_Plus:
      return value(operand);
    case clang::UO_AddrOf:
      return e.getType()->isMemberPointerType() ? member_pointer(e) : address(operand);
    case clang::UO_Minus:
      return b_.pure(OpKind::Neg, {value(operand)}, type_of(&e));
    case clang::UO_Not:
    case clang::UO_LNot:
      return b_.pure(OpKind::Not, {value(operand)}, type_of(&e));
    case clang::UO_PostInc:
    case clang::UO_PostDec:
      return step(e, address(operand));
    default:
      refuse(&e, describe(&e));
  }
}

/// Applies `++` or `--`, and returns the old value.
Value* FunctionLowering::step(const clang::UnaryOperator& e, Value* target) {
  Value* old = b_.load(target);
  const bool promotes = old->type->is_int() && old->type->size < int_type()->size;
  Value* operand = promotes ? convert(old, int_type()) : old;
  Value* one = constant(old->type->is_pointer() ? int_type() : operand->type, 1);
  Value* stepped = arithmetic(e.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, operand, one, &e);
  b_.store(target, convert(stepped, old->type));
  return old;
}

Value* FunctionLowering::binary(const clang::BinaryOperator& e) {
  if (e.isCommaOp()) {
    discard(e.getLHS());
    return value(e.getRHS());
  }
  Value* left = value(e.getLHS());
  const auto right = [&] { return value(e.getRHS()); };
  if (e.getOpcode() == clang::BO_LAnd) return choose(left, right, [] { return boolean(false); });
  if (e.getOpcode() == clang::BO_LOr) return choose(left, [] { return boolean(true); }, right);
  Value* other = right();
  // A named constant keeps its name only where it stands alone: `cutoff * cutoff` is one number.
  if (Value* known = is_fixed_number(left) && is_fixed_number(other) ? evaluate(&e) : nullptr)
    return known;
  return arithmetic(e.getOpcode(), left, other, &e);
}

Value* FunctionLowering::arithmetic(clang::BinaryOperatorKind kind, Value* a, Value* b,
                                    const Expr* e) {
  const std::optional<OpKind> operation = op_kind(kind);
  if (!operation) refuse(e, describe(e));
  if (kind == clang::BO_Add && b->type->is_pointer()) std::swap(a, b);
  if (a->type->is_pointer() && (kind == clang::BO_Add || kind == clang::BO_Sub)) {
    if (b->type->is_pointer()) return b_.pure(OpKind::Distance, {a, b}, long_type());
    if (b->type->is_bool() || b->type->is_enum || b->type->size < int_type()->size)
      b = convert(b, int_type());
    if (kind == clang::BO_Add) return b_.offset(a, b);
    if (!b->type->is_signed) b = convert(b, long_type());
    return b_.offset(a, b_.pure(OpKind::Neg, {b}, b->type));
  }
  return b_.binary(*operation, a, b);
}

Value* FunctionLowering::assign(const clang::BinaryOperator& e) {
  Value* assigned = value(e.getRHS());
  Value* target = is_descriptor_member(e.getLHS()) ? nullptr : address(e.getLHS());
  if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(&e)) {
    Value* old = convert(target ? b_.load(target) : read(e.getLHS()),
                         unit_.types.lower(compound->getComputationLHSType()));
    const auto kind = clang::BinaryOperator::getOpForCompoundAssignment(e.getOpcode());
    assigned = convert(arithmetic(kind, old, assigned, &e), type_of(e.getLHS()));
  }
  if (!target) return assign_member(e.getLHS(), assigned);
  if (is_in_lockstep(e.getLHS()))
    store_in_lockstep(target, assigned);
  else
    b_.store(target, assigned);
  return target;
}

Value* FunctionLowering::choose(Value* condition, llvm::function_ref<Value*()> then,
                                llvm::function_ref<Value*()> otherwise) {
  if (condition->is_constant()) return condition->is_zero() ? otherwise() : then();
  Op* op = b_.make_if(condition);
  const llvm::SaveAndRestore outermost(conditional_, conditional_ ? conditional_ : op);
  std::array<Value*, 2> sides{};
  within(*op->regions[0], [&] { sides[0] = then(); });
  within(*op->regions[1], [&] { sides[1] = otherwise(); });
  const Value* given = sides[0] ? sides[0] : sides[1];  // A side that throws has no value.
  if (!given) return nullptr;
  for (std::size_t i = 0; i < 2; ++i)
    op->regions[i]->yield()->add_operand(sides[i] ? sides[i] : zero(given->type));
  return op->add_result(given->type);
}

}  // namespace adjoin
