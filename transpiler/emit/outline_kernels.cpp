#include "transpiler/emit/outline_kernels.h"

#include <llvm/ADT/SetVector.h>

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
  const Builder host(&launch);
  Values arguments = {tape};
  for (int axis = 0; !has(OpKind::Pop) && axis < axis_count; ++axis) {
    Value* extent = host.cast(extent_of(launch, axis), long_type());
    if (axis == 0)
      arguments.push_back(extent);
    else
      arguments.back() = host.mul(arguments.back(), extent);
  }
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

void outline(Op& launch, Program& program) {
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
    parameter->linear = argument->linear;
    replace_inside(kernel.body, argument, parameter);
    launch.add_operand(argument);
  }
  launch.callee = &kernel;
}

/// The product of `counter` and a value from outside `loop`, which is all that uses the counter.
Op* only_multiple(const Value* counter, const Op& loop) {
  if (counter->users.size() != 1) return nullptr;
  Op* user = counter->users[0];
  if (user->is(OpKind::Cast)) return only_multiple(user->result(), loop);
  return user->is(OpKind::Mul) && !defined_inside(user->operand(1), &loop) ? user : nullptr;
}

const Value* without_cast(const Value* value) {
  return value->defined_by(OpKind::Cast) ? without_cast(value->op->operand(0)) : value;
}

bool is_same_number(const Value* a, const Value* b) {
  return without_cast(a) == without_cast(b) ||
         (a->is_constant() && b->is_constant() && a->integer == b->integer);
}

void restore_stride(Op& loop, const Op& steps) {
  Value* counter = loop.body().argument(0);
  Op* product = only_multiple(counter, loop);
  if (!product || !is_same_number(product->operand(1), steps.operand(2))) return;
  Value* index = product->result();
  if (!steps.operand(0)->is_zero()) {
    const Op* sum = index->users.size() == 1 ? index->users[0] : nullptr;
    if (!sum || !sum->is(OpKind::Add) || !is_same_number(sum->operand(0), steps.operand(0))) return;
    index = sum->result();
  }
  if (Value* start = steps.operand(0); start->op && start->name == index->name) {
    start->name = "first_" + start->name;
    start->declared = false;
  }
  const Builder before(&loop);
  for (std::size_t i = 0; i < 2; ++i)
    loop.set_operand(i, before.cast(steps.operand(i), index->type));
  // Nothing is left to use what the old counter gave.
  counter->replace_uses_with(zero(counter->type));
  counter->type = index->type;
  counter->name = index->name;
  counter->declared = index->declared;
  index->replace_uses_with(counter);
  loop.strided = true;
  const std::size_t step = loop.add_carried(product->operand(1));
  loop.carried(step)->name = loop.result(step)->name =
      product->operand(1)->name.empty() ? "stride" : product->operand(1)->name;
}

}  // namespace

void outline_kernels(Function& function, Program& program, const Request& request) {
  rewrite(function.body, [&](Op& op) {
    if (!op.is(OpKind::Launch)) return;
    if (!request.is_cuda)
      throw InputError(op.location, "this derivative needs a kernel of its own",
                       {{nullptr, "compile the file as CUDA, by naming it '.cu'"}});
    if (!op.external) return outline(op, program);
    rewrite(op.body(), [](Op& inner) { inner.set_operands({}); });
    while (!op.body().empty()) op.body().yield()->preceding()->erase();
  });
}

void restore_strides(const Function& function) {
  walk(function.body, [](Op& op) {
    const Op* steps = op.is(OpKind::For) && !op.reversed && op.operand(0)->is_zero()
                          ? runtime_call_of(op.operand(1), "steps")
                          : nullptr;
    if (steps) restore_stride(op, *steps);
  });
}

}  // namespace adjoin
