#include "transpiler/emit/outline_kernels.h"

#include <llvm/ADT/SetVector.h>

#include <llvm/ADT/DenseSet.h>
#include "transpiler/analysis/effects.h"
#include "transpiler/ir/device.h"

namespace adjoin {
namespace {

const Type* stacks_type() {
  static Type type;
  type.kind = Type::Kind::Descriptor;
  type.name = "adjoin::cuda::Stacks";
  return &type;
}

void replace_inside(const Region& region, Value* old, Value* fresh) {
  for (Op* user : llvm::to_vector(old->users))
    if (region.ancestor_of(user) && user != fresh->op)
      user->set_operand(llvm::find(user->operands(), old) - user->operands().begin(), fresh);
}

/// In a kernel, the host's tape stands for a stack of each thread's own, in device memory.
void give_threads_tapes(Op& launch, Value* tape) {
  const auto has = [&](OpKind kind) {
    return llvm::any_of(tape->users,
                        [&](const Op* user) { return user->is(kind) && encloses(&launch, user); });
  };
  if (has(OpKind::Push) && has(OpKind::Pop))
    throw InputError(launch.location, "internal error: a launch both pushes and pops one tape");
  const Builder host(&launch);
  Values arguments = {tape};
  if (!has(OpKind::Pop)) arguments.push_back(count_threads(launch, host));
  Op* stacks = call_runtime(host,
                            has(OpKind::Pop)    ? "pop_stacks"
                            : has(OpKind::Push) ? "push_stacks"
                                                : "open_stacks",
                            arguments);
  stacks->add_result(stacks_type())->name = "stacks";
  Op* own = host.at(launch.body().front()).make(OpKind::Local, {stacks->result()}, tape->type);
  own->text = "adjoin::cuda::ThreadTape";
  own->result()->name = tape->name;
  replace_inside(launch.body(), tape, own->result());
}

llvm::SetVector<Value*> values_from_host(const Op& launch) {
  llvm::SetVector<Value*> values;
  walk(launch.body(), [&](Op& op) {
    for (Value* operand : op.operands())
      if (!operand->is_constant() && !defined_inside(operand, &launch)) values.insert(operand);
  });
  return values;
}

/// What a kernel's signature can promise of the pointers that it takes.
struct Promises {
  llvm::DenseSet<const Value*> only_read, unaliased;
};

Promises promises_of(const Op& launch, const EffectAnalysis& effects) {
  const PointsTo& memory = effects.points_to();
  const PlaceSet written = effects.of(launch.body()).writes;
  const llvm::SetVector<Value*> values = values_from_host(launch);
  Promises promises;
  for (const Value* pointer : values) {
    if (!pointer->type->is_pointer() || !pointer->pointee()->is_real()) continue;
    const PlaceSet changed = memory.accessed(pointer) & written;
    const auto meets = [&](const Value* other) {
      return other != pointer && memory.reachable(other).intersects(changed);
    };
    if (changed.empty()) promises.only_read.insert(pointer);
    if ((changed.empty() || !has_waits(launch.body())) && llvm::none_of(values, meets) &&
        !changed.intersects(memory.exposed()))
      promises.unaliased.insert(pointer);
  }
  return promises;
}

void outline(Op& launch, Program& program, const Promises& promises) {
  for (Value* value : values_from_host(launch))
    if (value->type->is_pointer() && value->pointee() == tape_type())
      give_threads_tapes(launch, value);

  const bool is_tangent = has_inside(launch, [](const Op& op) { return op.linear; });
  const char* suffix = launch.backward ? "_backward" : is_tangent ? "_tangent" : "_forward";
  Function& kernel = program.add_function(launch.text + suffix);
  kernel.target = Target::Kernel;
  kernel.location = launch.location;
  kernel.comment = (launch.backward ? "The backward sweep of `"
                    : is_tangent    ? "A derivative of `"
                                    : "The forward sweep of `") +
                   launch.text + "`.";
  const llvm::SetVector<Value*> captured = values_from_host(launch);
  launch.body().move_contents_before(kernel.body.yield());

  // Pointers come first, as in most kernels that people write.
  Values arguments(captured.getArrayRef());
  std::ranges::stable_partition(arguments,
                                [](const Value* value) { return value->type->is_pointer(); });
  for (Value* argument : arguments) {
    Value* parameter =
        kernel.add_parameter(argument->type, argument->name.empty() && argument->type->is_pointer()
                                                 ? base_of(argument)->name
                                                 : argument->name);
    if (promises.only_read.contains(argument))
      parameter->type = pointer_to(argument->pointee(), true);
    kernel.parameters.back().is_restrict = promises.unaliased.contains(argument);
    // Such as the addresses of lanes that lie apart.
    if (argument->defined_by(OpKind::Local) && argument->op->space == Space::Host &&
        argument->op->counts().empty())
      kernel.parameters.back() = {Parameter::Passing::Object};
    parameter->linear = argument->linear;
    replace_inside(kernel.body, argument, parameter);
    launch.add_operand(argument);
  }
  launch.callee = &kernel;
}

}  // namespace

void outline_kernels(Function& function, Program& program, const Request& request) {
  std::optional<EffectAnalysis> effects;
  std::map<const Op*, Promises> promises;
  walk(function.body, [&](Op& op) {
    if (!op.is(OpKind::Launch) || op.external) return;
    if (!effects) effects.emplace(program);
    promises[&op] = promises_of(op, *effects);
  });
  rewrite(function.body, [&](Op& op) {
    if (!op.is(OpKind::Launch)) return;
    if (!request.is_cuda)
      throw InputError(op.location, "this derivative needs a kernel of its own",
                       {{nullptr, "compile the file as CUDA, by naming it '.cu'"}});
    if (!op.external) return outline(op, program, promises[&op]);
    rewrite(op.body(), [](Op& inner) { inner.set_operands({}); });
    while (!op.body().empty()) op.body().yield()->preceding()->erase();
  });
}

}  // namespace adjoin
