#include <clang/AST/Mangle.h>
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

#include "transpiler/frontend/bookkeeping.h"
#include "transpiler/frontend/cuda_library.h"
#include "transpiler/frontend/lowering.h"
#include "transpiler/frontend/user_code.h"

namespace adjoin {
namespace {

using clang::FunctionDecl;
using clang::QualType;
using llvm::dyn_cast;
using llvm::isa;

bool is_output_stream(QualType type) {
  const clang::CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  return is_std(record, "basic_ostream") ||
         !record->forallBases([](const auto* base) { return !is_std(base, "basic_ostream"); });
}

/// Whether `e` makes a function pointer or a `std::function` that only generated code could call.
bool makes_callable(const clang::Expr* e, TypeLowering& types) {
  e = e->IgnoreImplicit();
  if (const auto* plus = dyn_cast<clang::UnaryOperator>(e))
    return makes_callable(plus->getSubExpr(), types);
  const auto* name = dyn_cast<clang::DeclRefExpr>(e);
  const auto* made = dyn_cast<clang::CXXConstructExpr>(e);
  return converted_lambda(e) ||
         (name && isa<FunctionDecl>(name->getDecl()) && !types.is_nameable(name->getDecl())) ||
         (made && types.lower(e->getType())->is_function_object &&
          made->getConstructor()->isTemplateInstantiation() &&
          made->getConstructor()->getPrimaryTemplate());
}

/// Library functions that turn numbers into text, or end the program.
bool only_reports(const FunctionDecl* callee, llvm::StringRef name) {
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(callee))
    if (is_output_stream(callee->getASTContext().getCanonicalTagType(method->getParent())))
      return true;
  if (callee->getNumParams() > 0 && is_output_stream(callee->getParamDecl(0)->getType()))
    return true;
  return callee->isNoReturn() || name.contains("printf") ||
         is_one_of(name,
                   {"to_string", "to_chars", "format", "format_to", "print", "println", "fwrite"});
}

bool is_classification(llvm::StringRef name) {
  return is_one_of(name, {"isnan", "isinf", "isfinite", "isnormal", "signbit", "fpclassify",
                          "isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater",
                          "isunordered", "lround", "llround", "lrint", "llrint", "ilogb"});
}

bool takes_only_numbers(const FunctionDecl* callee) {
  return !has_object(callee) && llvm::all_of(callee->parameters(), [](const auto* parameter) {
    return parameter->getType()->isArithmeticType();
  });
}

/// Whether the library could call the user's code back through it.
bool may_call_back(QualType type) {
  type = type.getNonReferenceType();
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return type->isFunctionPointerType() || type->isFunctionType() ||
         (record &&
          (!in_library(record) || is_std(record, "function") || lifetime_uses_globals(type)));
}

/// Whether a library function works on a type that is opaque. One that only passes such a thing on,
/// as an algorithm or a smart pointer's factory does, is opened.
bool is_closed_to(const FunctionDecl* callee, TypeLowering& types) {
  const auto is_opaque = [&](QualType type) {
    const Type* lowered = types.lower(type);
    if (lowered->is_pointer()) lowered = lowered->element;
    return lowered->is_opaque() && !lowered->is_function && !lowered->is_cursor;
  };
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const Type* owner = has_object(callee) ? types.lower(method->getThisType())->element : nullptr;
  if ((owner && owner->is_record()) ||
      (callee->getIdentifier() &&
       is_one_of(callee->getName(),
                 {"make_unique", "make_pair", "get", "__get", "__move_get", "construct_at"})))
    return false;
  return is_opaque(callee->getReturnType()) ||
         (has_object(callee) && is_opaque(method->getThisType())) ||
         llvm::any_of(callee->parameters(), [&](const auto* p) { return is_opaque(p->getType()); });
}

/// C's functions, streams, clocks and sources of entropy are the library's ways to the world.
bool is_repeatable(const FunctionDecl* callee) {
  if (callee->isNoReturn()) return true;
  const std::string name = callee->getQualifiedNameAsString();
  const auto is_stream = [](const auto* parameter) {
    return llvm::StringRef(parameter->getType().getCanonicalType().getAsString())
        .contains("stream");
  };
  return !callee->isExternC() && !in_toolkit(callee) && !only_reports(callee, "") &&
         llvm::none_of(callee->parameters(), is_stream) &&
         llvm::none_of(std::array{"stream", "basic_ios", "::now", "random_device", "print",
                                  "filesystem", "thread", "atomic", "mutex"},
                       [&](const char* part) { return llvm::StringRef(name).contains(part); });
}

QualType class_of(const clang::Expr* object) {
  const QualType type = object->getType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

bool prints_matrix(const FunctionDecl* callee) {
  return in_eigen(callee) && callee->getOverloadedOperator() == clang::OO_LessLess &&
         only_reports(callee, "");
}

/// Such a call is one step of many in a line of Eigen, and reads better as the loop that they make.
bool builds_expressions(const FunctionDecl* callee) {
  if (!in_eigen(callee)) return false;
  const clang::SourceManager& sources = callee->getASTContext().getSourceManager();
  const FunctionDecl* pattern = callee->getTemplateInstantiationPattern();
  const llvm::StringRef file =
      sources.getFilename(sources.getFileLoc((pattern ? pattern : callee)->getLocation()));
  return !file.contains("/Eigenvalues/") && !file.contains("/SVD/") && !file.contains("/QR/") &&
         !file.contains("/Sparse") && !file.contains("/FullPivLU");
}

/// The header that declares `adjoin::name::f`, if it is `<adjoin/name.h>`. A rule may have brought
/// it in, and not the input.
std::string own_header(const FunctionDecl* callee) {
  const auto* space = dyn_cast<clang::NamespaceDecl>(callee->getDeclContext());
  if (!space || space->getQualifiedNameAsString() != "adjoin::" + space->getNameAsString())
    return "";
  const clang::SourceManager& sources = callee->getASTContext().getSourceManager();
  const std::string header = "adjoin/" + space->getNameAsString() + ".h";
  return sources.getFilename(sources.getFileLoc(callee->getLocation())).ends_with(header) ? header
                                                                                          : "";
}

}  // namespace

Value* FunctionLowering::call(const clang::CallExpr& e, Value* destination) {
  const llvm::SaveAndRestore location(b_.location, at(e.getExprLoc()));
  if (isa<clang::CXXPseudoDestructorExpr>(e.getCallee()->IgnoreParens())) return nullptr;
  if (const auto* launch = dyn_cast<clang::CUDAKernelCallExpr>(&e)) {
    lower_launch(*launch);
    return nullptr;
  }
  CallSite site{.callee = e.getDirectCallee(), .expression = &e, .destination = destination};
  if (!site.callee) return indirect_call(e, destination);
  site.arguments.assign(e.arg_begin(), e.arg_end());
  if (const auto* member = dyn_cast<clang::CXXMemberCallExpr>(&e)) {
    site.object_expression = member->getImplicitObjectArgument();
  } else if (isa<clang::CXXOperatorCallExpr>(e) && has_object(site.callee)) {
    site.object_expression = site.arguments.front();
    site.arguments.erase(site.arguments.begin());
  }
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(site.callee);
      method && site.object_expression) {
    site.is_virtual = method->isVirtual() && !sure_target(e, site);
    // A class with a model inherits members from bases that it does not have here.
    if (const Expr* whole = site.object_expression->IgnoreParenImpCasts();
        unit_.types.lower(class_of(whole))->is_modelled && !whole->getType()->isPointerType())
      site.object_expression = whole;
  }
  const bool is_compile_time =
      site.callee->isConsteval() ||
      (in_library(site.callee) && !site.object_expression && e.getNumArgs() == 0) ||
      site.callee->getNameAsString().starts_with("__builtin_nan");
  if (Value* known = is_compile_time && e.isPRValue() ? evaluate(&e) : nullptr) return known;
  return call(site);
}

Value* FunctionLowering::call(CallSite site) {
  const llvm::SaveAndRestore location(b_.location, at(site.expression->getExprLoc()));
  if (const std::optional<Value*> result = site.lowered.empty() ? intrinsic(site) : std::nullopt)
    return *result;
  const FunctionDecl* callee = site.callee;
  const bool is_library = in_library(callee);
  if (site.is_virtual) return virtual_call(site);
  if (unit_.rule_for(callee)) return opaque_call(site, nullptr);

  const bool is_bookkeeping = bookkeeping_of(callee, unit_.types) != Bookkeeping::None;
  // A model of a C function may fall back on that function.
  const bool is_fallback = callee->isExternC() && is_model(&declaration_) &&
                           callee->getDeclName() == declaration_.getDeclName();
  const Lowering::Model model =
      is_bookkeeping || is_fallback
          ? Lowering::Model()
          : unit_.model_for(callee,
                            site.object_expression ? class_of(site.object_expression) : QualType());
  const bool stays_closed =
      is_bookkeeping || prints_matrix(callee) ||
      (is_library && !is_model(callee) &&
       (callee->getBuiltinID() != 0 || (in_toolkit(callee) && !has_plain_body(callee)) ||
        has_mark(callee, "adjoin_last_resort") || is_closed_to(callee, unit_.types) ||
        is_classification(unit_.library_name(callee)) ||
        only_reports(callee, callee->getNameAsString()))) ||
      (isa<clang::CXXConstructorDecl>(callee) && site.destination->pointee()->is_opaque());
  const FunctionDecl* definition = model.function ? unit_.definition_of(model.function)
                                   : stays_closed ? nullptr
                                                  : unit_.definition_of(callee);
  Function* function = nullptr;
  try {
    function = definition ? &unit_.function(definition) : unit_.declared_derivative(callee);
    if (!function) return opaque_call(site, nullptr);
  } catch (const InputError& failure) {
    return opaque_call(site, &failure);
  }

  if (isa<clang::CXXConstructorDecl>(callee))
    site.object = std::exchange(site.destination, nullptr);
  if (model.function)
    site.arguments.resize(model.function->getNumParams() -
                          (has_object(callee) || model.tag ? 1 : 0));
  auto external = std::make_shared<External>();
  Values operands = lower_arguments(site, false, *external);
  const bool is_adapted = model.function && adapt_to_model(model, site, operands);
  Op* op = b_.make(OpKind::Call, operands);
  op->callee = function;
  external->name = callee->getNameAsString();
  function_.replaces_call |= function->replaces_call;
  if (!isa<clang::CXXConstructorDecl>(callee) && !is_adapted && !function->replaces_call &&
      !builds_expressions(callee) && spell_call(site, *external))
    op->external = external;
  forget_spelling_if_copies_show(site, *op);
  return finish_call(site, op);
}

/// A call of the original would make and destroy a second copy of an object passed by value.
void FunctionLowering::forget_spelling_if_copies_show(const CallSite& site, Op& call) const {
  if (llvm::any_of(site.arguments,
                   [&](const Expr* e) { return e->isPRValue() && !type_of(e)->cleans_itself; }))
    call.external = nullptr;
}

/// A model may take by reference what the original takes by value. Returns whether it does, or
/// has a tag.
bool FunctionLowering::adapt_to_model(const Lowering::Model& model, const CallSite& site,
                                      Values& operands) {
  if (model.tag) operands.insert(operands.begin(), zero(model.tag));
  bool is_adapted = model.tag != nullptr;
  const std::size_t first = model.function->getNumParams() - site.arguments.size();
  for (const auto [i, e] : llvm::enumerate(site.arguments)) {
    if (!e->isPRValue() || !type_of(e)->is_scalar() ||
        !model.function->getParamDecl(first + i)->getType()->isReferenceType())
      continue;
    operands[first + i] = b_.spill(operands[first + i]);
    is_adapted = true;
  }
  return is_adapted;
}

/// `scalars_by_value` copies what a `const double&` would refer to, so that its address is not
/// taken.
Values FunctionLowering::lower_arguments(const CallSite& site, bool scalars_by_value,
                                         External& external) {
  // C++ will make the same conversion from a file or string stream again, without being told.
  const auto whole = [&](const Expr* e) {
    const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(e);
    const Expr* derived = conversion ? conversion->getSubExpr() : e;
    const clang::CXXRecordDecl* record = derived->getType()->getAsCXXRecordDecl();
    return scalars_by_value && derived->isLValue() && record && in_library(record) &&
                   is_output_stream(e->getType()) && site.callee && in_library(site.callee) &&
                   !e->getType().isConstQualified()
               ? derived
               : e;
  };
  const auto lower = [&](std::size_t i) -> std::pair<Value*, const Type*> {
    const Expr* e = site.arguments[i];
    const bool is_declared = site.callee && i < site.callee->getNumParams();
    const QualType declared = is_declared ? site.callee->getParamDecl(i)->getType() : e->getType();
    const Type* type = type_of(e);
    Value* given = site.lowered.empty() ? nullptr : site.lowered[i];
    if (e->isPRValue() && !type->is_scalar())
      return {given ? given : temporary(e),
              pointer_to(type, declared.isTriviallyCopyableType(unit_.context))};
    if (given) return {given, unit_.types.lower(declared)};
    if (e->isPRValue()) return {value(e), unit_.types.lower(declared)};
    const bool is_input = declared.getNonReferenceType().isConstQualified() || e->isXValue();
    if (Value* option = is_input && !scalars_by_value ? descriptor_member(e) : nullptr)
      return {b_.spill(option), unit_.types.address_of(declared)};
    if (scalars_by_value && is_input && type->is_scalar())
      return {is_descriptor_member(e) ? read(e) : b_.load(address(e)), type};
    if (const Expr* stream = whole(e); stream != e)
      return {address(stream), unit_.types.address_of(stream->getType())};
    return {address(e), unit_.types.address_of(declared)};
  };
  // As in `a = b` on scalars, the right side of an assignment comes first.
  const auto* operation = dyn_cast<clang::CXXOperatorCallExpr>(site.expression);
  const bool object_comes_last = operation && operation->isAssignmentOp();
  Value* object = site.object;
  if (site.object_expression && !object_comes_last) object = either(whole(site.object_expression));
  Values operands;
  for (std::size_t i = 0; i < site.arguments.size(); ++i) {
    const auto [operand, type] = lower(i);
    operands.push_back(operand);
    external.operand_types.push_back(type);
  }
  if (site.object_expression && object_comes_last) object = either(site.object_expression);
  if (object) {
    const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(site.callee);
    operands.insert(operands.begin(), object);
    external.operand_types.insert(
        external.operand_types.begin(),
        method ? pointer_to(object->pointee(), method->isConst()) : object->type);
  }
  if (site.destination) {
    operands.push_back(site.destination);
    external.operand_types.push_back(pointer_to(site.destination->pointee()));
  }
  external.result = site.destination               ? External::Result::Object
                    : site.expression->isGLValue() ? External::Result::Reference
                                                   : External::Result::Value;
  return operands;
}

Value* FunctionLowering::finish_call(const CallSite& site, Op* op) {
  const Expr* e = site.expression;
  const Type* type = e->isGLValue() ? unit_.types.address_of(e->getType()) : type_of(e);
  return type->is_scalar() ? op->add_result(type) : nullptr;
}

Value* FunctionLowering::opaque_call(const CallSite& whole, const InputError* failure) {
  CallSite site = whole;
  for (const Expr* e : site.arguments)
    if (makes_callable(e, unit_.types) && !unit_.rule_for(site.callee))
      refuse(e, "a call that hands a lambda to code which Adjoin does not see");
  const FunctionDecl* callee = site.callee;
  const bool is_library = in_library(callee);
  const std::string name = is_library ? unit_.library_name(callee) : callee->getNameAsString();
  auto external = std::make_shared<External>();
  external->name = name;
  if (!is_library && !site.is_virtual && !callee->hasBody())
    external->symbol = clang::ASTNameGenerator(unit_.context).getName(callee);
  external->rule = site.is_virtual ? nullptr : unit_.rule_for(callee);
  while (!external->rule && !site.arguments.empty() &&
         isa<clang::CXXDefaultArgExpr>(site.arguments.back()))
    site.arguments.pop_back();

  // A constructor may keep a reference, and `std::min` and its like return one.
  const QualType result = callee->getReturnType();
  const bool may_keep_references = (!is_library && isa<clang::CXXConstructorDecl>(callee)) ||
                                   is_one_of(name, {"cref", "tie", "minmax"}) ||
                                   (result->isPointerOrReferenceType() && !has_object(callee) &&
                                    result->getPointeeType()->isScalarType());
  const Values operands =
      lower_arguments(site, !may_keep_references && (is_library || !external->rule), *external);
  // A function that has a rule can be printed as its body, if it is given a lambda, say.
  if (!spell_call(site, *external) &&
      !(external->rule && !is_library && unit_.definition_of(callee))) {
    if (!failure)
      refuse(site.expression, "a call of '" + name + "', which generated code cannot name");
    throw InputError(inlined(failure->cause.location, b_.location), failure->cause.message,
                     failure->notes);
  }

  // The output must be the same wherever the source is.
  if (name == "__assert_fail")
    if (Op* file = base_of(operands[1])->defined_by(OpKind::Global))
      file->text =
          '"' + llvm::sys::path::filename(llvm::StringRef(file->text).trim('"')).str() + '"';

  const auto* prototype = callee->getType()->getAs<clang::FunctionProtoType>();
  external->throws =
      !(is_library && callee->isExternC()) && !in_toolkit(callee) &&
      !(prototype && !clang::isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) &&
        prototype->isNothrow());
  external->inactive = unit_.is_inactive(callee);
  external->synchronizes = unit_.context.getLangOpts().CUDA && may_synchronize(callee) &&
                           !(external->rule && !callee->hasBody());
  if (is_library) {
    const unsigned builtin = callee->getBuiltinID();
    const bool is_function_of_numbers =
        is_classification(name) ||
        (!own_header(callee).empty() && callee->hasAttr<clang::ConstAttr>()) ||
        (takes_only_numbers(callee) &&
         (external->rule || is_device_math(callee) ||
          (builtin != 0 && unit_.context.BuiltinInfo.isConst(builtin))));
    const bool reports = only_reports(callee, callee->getNameAsString());
    const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
    const bool calls_back =
        !reports &&
        (llvm::any_of(site.arguments, [](const Expr* e) { return may_call_back(e->getType()); }) ||
         (has_object(callee) && !method->isConst() &&
          lifetime_uses_globals(method->getFunctionObjectParameterType())) ||
         (!result->isReferenceType() && lifetime_uses_globals(result)));
    external->inactive |= reports || is_classification(name);
    external->reach =
        is_function_of_numbers ? External::Reach::Nothing
        : calls_back || uses_texture(callee) || (method && is_std(method->getParent(), "function"))
            ? External::Reach::Anything
            : External::Reach::Arguments;
    external->throws &= !is_function_of_numbers;
    external->header = own_header(callee);
    external->is_repeatable = !calls_back && is_repeatable(callee);
    // To destroy a handle, say, changes nothing that it leads to.
    for (const Type*& type : external->operand_types)
      if (unit_.is_inactive(callee) && type->is_handle()) type = pointer_to(type->element, true);
  }

  if (prints_matrix(callee)) {
    external->inactive = external->keeps_numbers = true;
    external->reach = External::Reach::Arguments;
  }
  describe_bookkeeping(callee, unit_.types, *external);
  if (external->rule && external->rule->in_library && !is_library) {
    external->reach = External::Reach::Arguments;
    external->throws = false;
  }

  external->refusal = "cannot differentiate '" + name + "': ";
  if (failure) {
    external->refusal += "its body is not supported";
    external->reasons = failure->notes;
    external->reasons.insert(external->reasons.begin(), failure->cause);
  } else if (external->is_last_resort) {
    external->refusal =
        "cannot differentiate a call of a 'std::function' that is made outside the primal";
    external->reasons = {{nullptr, "make it in the primal, or pass the lambda to a template"}};
  } else if (site.is_virtual) {
    external->refusal +=
        "it is a virtual function, of a class whose objects Adjoin cannot tell apart";
    external->reasons = {
        {nullptr, "that takes RTTI, host code, and a class with a public name and no virtual base"},
        {nullptr, "mark the class or the function 'final', or call it as 'Class::" + name + "'"}};
  } else {
    external->refusal +=
        is_library ? "this part of the library has no rule" : "it has no visible body and no rule";
    external->reasons = {{nullptr, std::string(is_library ? "" : "make its definition visible, ") +
                                       "give it an ADJOIN_FORWARD_RULE, or mark it ADJOIN_INACTIVE "
                                       "if it carries no derivative"}};
  }
  Op* op = b_.make(OpKind::Opaque, operands);
  op->external = external;
  return finish_call(site, op);
}

}  // namespace adjoin
