#include "transpiler/ir/verify.h"

#include <llvm/ADT/DenseSet.h>

#include "transpiler/ir/packs.h"

namespace adjoin {
namespace {

template <class A, class B>
bool same_shapes(const A& a, const B& b) {
  return llvm::size(a) == llvm::size(b) && llvm::all_of(llvm::zip(a, b), [](const auto& pair) {
           return same_shape(std::get<0>(pair)->type, std::get<1>(pair)->type);
         });
}

class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(program) {}

  std::string run() {
    for (const auto& function : program_.functions) {
      function_ = function.get();
      require(function->parameters.size() == function->body.arguments.size(),
              "parameters do not match arguments");
      check(function->body);
    }
    return fault_;
  }

 private:
  bool require(bool holds, const char* fault) {
    if (!holds && fault_.empty()) {
      fault_ = "in @" + function_->name + ": " + (op_ ? std::string(name_of(op_->kind)) : "") +
               (op_ && op_->location ? " from line " + std::to_string(op_->location->line) : "") +
               ": " + fault;
    }
    return holds;
  }

  void check(const Region& region) {
    for (const auto& argument : region.arguments) visible_.insert(argument.get());
    for (const auto& op : region.ops) {
      for (const auto& inner : op->regions) check(*inner);
      op_ = op.get();
      require(op->parent == &region, "wrong parent");
      require(op->is(OpKind::Yield) == (op_ == region.yield()), "a yield must end its region");
      check_operands(*op);
      // Numbers and packs mix freely.
      if (fault_.empty() && !handles_packs(*op) &&
          require(has_right_arity(*op), "wrong number of parts")) {
        check_types(*op);
        if (op->linear) check_linear(*op);
      }
      for (const auto& result : op->results) {
        require(result->type->is_value(), "a value must be a scalar");
        require(!result->linear || result->type->is_real(), "only floating values are linear");
        visible_.insert(result.get());
      }
    }
    for (const auto& argument : region.arguments) visible_.erase(argument.get());
    for (const auto& op : region.ops)
      for (const auto& result : op->results) visible_.erase(result.get());
  }

  void check_operands(const Op& op) {
    for (const Value* operand : op.operands()) {
      if (operand->is_constant()) continue;
      require(op.is(OpKind::Recall) || visible_.contains(operand), "an operand is not in scope");
      require(llvm::is_contained(operand->users, &op), "a use is not recorded");
    }
  }

  static bool has_right_arity(const Op& op) {
    const auto has = [&](std::size_t fewest, std::size_t most, std::size_t results) {
      return op.operands().size() >= fewest && op.operands().size() <= most &&
             op.results.size() == results && op.regions.empty();
    };
    switch (op.kind) {
      case OpKind::Global:
      case OpKind::GridValue:
        return has(0, 0, 1);
      case OpKind::Pause:
        return has(0, 0, 0);
      case OpKind::Hint:
        return has(0, 1, 0) || has(0, 0, 1);
      case OpKind::Local:
        return has(0, op.external || op.cache ? SIZE_MAX : 1, 1);
      case OpKind::TapeAllocate:
        return has(2, SIZE_MAX, 1);
      case OpKind::Neg:
      case OpKind::Not:
      case OpKind::Cast:
      case OpKind::Bitcast:
      case OpKind::StopGradient:
      case OpKind::HasDerivative:
      case OpKind::IsLiteral:
      case OpKind::Broadcast:
      case OpKind::SumLanes:
      case OpKind::Decay:
      case OpKind::Field:
      case OpKind::Allocate:
      case OpKind::Recall:
      case OpKind::Pop:
        return has(1, 1, 1);
      case OpKind::Select:
        return has(3, 3, 1);
      case OpKind::Guard:
      case OpKind::Unguard:
      case OpKind::Free:
        return has(1, 1, 0);
      case OpKind::Store:
      case OpKind::Accumulate:
      case OpKind::VectorSwap:
      case OpKind::VectorUndo:
      case OpKind::Seed:
      case OpKind::Push:
        return has(2, 2, 0);
      case OpKind::VectorResize:
      case OpKind::VectorReserve:
        return has(2, 3, 0);
      case OpKind::Copy:
      case OpKind::Fill:
        return has(3, 3, 0);
      case OpKind::Transfer:
        return has(3, 4, 0);
      case OpKind::Shared:
        return has(0, 0, 1) || has(3, 3, 1);
      case OpKind::Barrier:
        return has(0, 1, 0) || has(1, 1, 1);
      case OpKind::Vote:
        return has(2, 2, 1);
      case OpKind::Shuffle:
        return has(4, 4, 1);
      case OpKind::Launch:
        return op.operands().size() >= 8 && op.regions.size() == 1 && op.results.empty();
      case OpKind::If:
        return op.operands().size() == 1 && op.regions.size() == 2;
      case OpKind::For:
        return op.operands().size() >= 2 && op.regions.size() == 1 && !op.body().arguments.empty();
      case OpKind::While:
        return op.regions.size() == 2;
      case OpKind::Yield:
        return op.results.empty() && op.regions.empty();
      case OpKind::Call:
        return op.callee != nullptr;
      case OpKind::Opaque:
        return op.external != nullptr;
      default:
        return op.is_read() || op.takes ? has(1, 1, 1) : has(2, 2, 1);
    }
  }

  void check_types(const Op& op) {
    const auto type = [&](std::size_t i) { return op.operand(i)->type; };
    const auto points_to = [&](Type::Kind kind) {
      return type(0)->is_pointer() && type(0)->element->kind == kind;
    };
    const Type* result = op.results.empty() ? nullptr : op.result()->type;
    bool agree = true;
    if (op.is_comparison()) {
      agree = same_shape(type(0), type(1)) && result->is_bool();
    } else if (op.is(OpKind::Broadcast) || op.is(OpKind::SumLanes)) {
      agree = (op.is(OpKind::Broadcast) ? result : type(0))->is_lanes() &&
              without_lanes(result) == without_lanes(type(0));
    } else if (op.kind <= OpKind::Not) {
      agree = llvm::all_of(op.operands(), [&](const Value* v) { return v->type == result; });
    } else if (op.is(OpKind::Select)) {
      agree = type(0)->is_bool() && same_shape(type(1), result) && same_shape(type(2), result);
    } else if (op.is(OpKind::Offset)) {
      agree = type(0)->is_pointer() && same_shape(type(0), result) && type(1)->is_int();
    } else if (op.is(OpKind::Decay)) {
      agree = points_to(Type::Kind::Array);
    } else if (op.is(OpKind::Field)) {
      agree = points_to(Type::Kind::Record) &&
              static_cast<std::size_t>(op.index) < type(0)->element->fields.size();
    } else if (op.is_access()) {
      agree = type(0)->is_pointer() && same_shape(type(0)->element, result ? result : type(1));
    } else if (op.kind >= OpKind::VectorData && op.kind <= OpKind::VectorUndo) {
      agree = points_to(Type::Kind::Vector);
    } else if (op.is(OpKind::Call)) {
      const auto is_callee = [&](const auto& function) { return function.get() == op.callee; };
      agree = require(llvm::any_of(program_.functions, is_callee), "unknown callee") &&
              same_shapes(op.operands(), op.callee->body.arguments) &&
              same_shapes(op.results, op.callee->results());
    } else if (!op.regions.empty()) {
      agree = regions_agree(op);
    }
    require(agree, "types do not agree");
  }

  static bool regions_agree(const Op& op) {
    const Region& first = *op.regions[0];
    if (!same_shapes(op.body().yield()->operands(), op.results)) return false;
    if (op.is(OpKind::Launch)) return first.arguments.empty();
    if (op.is(OpKind::If))
      return op.operand(0)->type->is_bool() && same_shapes(first.yield()->operands(), op.results);
    if (!same_shapes(op.operands().drop_front(op.first_carried()), op.results)) return false;
    if (op.is(OpKind::For)) {
      const Type* index = first.argument(0)->type;
      return index->is_int() && op.operand(0)->type == index && op.operand(1)->type == index &&
             same_shapes(llvm::drop_begin(first.arguments), op.results);
    }
    return same_shapes(first.arguments, op.results) &&
           same_shapes(op.body().arguments, op.results) && first.yield()->operands().size() == 1 &&
           first.yield()->operand(0)->type->is_bool();
  }

  void check_linear(const Op& op) {
    static constexpr OpKind allowed[] = {
        OpKind::Add,  OpKind::Sub,    OpKind::Mul,       OpKind::Div,        OpKind::Neg,
        OpKind::Cast, OpKind::Load,   OpKind::Store,     OpKind::Accumulate, OpKind::Fill,
        OpKind::Seed, OpKind::Select, OpKind::Broadcast, OpKind::SumLanes,   OpKind::Push,
        OpKind::Pop,  OpKind::Opaque, OpKind::Shuffle,   OpKind::Transfer};
    require(llvm::is_contained(allowed, op.kind), "this operation cannot be linear");
    if (op.is_access())
      require(op.operand(0)->pointee()->is_real(), "only floating accesses are linear");
  }

  const Program& program_;
  const Function* function_ = nullptr;
  const Op* op_ = nullptr;
  llvm::DenseSet<const Value*> visible_;
  std::string fault_;
};

}  // namespace

std::string verify(const Program& program) { return Verifier(program).run(); }

}  // namespace adjoin
