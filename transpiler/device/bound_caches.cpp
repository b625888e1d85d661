#include "transpiler/device/bound_caches.h"

#include <llvm/Support/MathExtras.h>
#include "transpiler/analysis/thread_bounds.h"

namespace adjoin {
namespace {

/// A GPU sets this much aside for every thread that it can hold, which is some 250,000.
constexpr std::int64_t most_bytes = 16 << 10;

/// A loop that `count`, a length of a cache, comes from or goes to.
const Op* loop_counted_by(const Value* count) {
  for (const Op* user : count->users)
    if (user->is(OpKind::For)) return user;
  return count->op && count->op->is(OpKind::Sub) ? loop_counted_by(count->op->operand(0)) : nullptr;
}

class Bounder {
 public:
  explicit Bounder(const Region& kernel) : kernel_(kernel), bounds_(kernel, false) {}

  void bound_array(Op& local) {
    const std::int64_t length = std::max<std::int64_t>(elements_of(local), 1);
    const Type* element = local.result()->pointee();
    spend(local, length * static_cast<std::int64_t>(element->size));
    const Builder builder(&local);
    Op* array = builder.make_like(local, {});
    array->cache = false;
    array->result()->type = pointer_to(array_of(element, length));
    if (const std::size_t formula = local.comment.rfind(": "); formula != std::string::npos)
      array->comment = local.comment.substr(0, formula) + ": up to " +
                       std::to_string(length * element->size) + " bytes";
    local.result()->replace_uses_with(builder.decay(array->result()));
    local.erase();
  }

  void bound_tape(Op& tape) {
    std::int64_t bytes = 0;
    for (const Op* user : tape.result()->users) {
      if (user->is(OpKind::Pop)) continue;
      if (!user->is(OpKind::Push) && !user->is(OpKind::TapeAllocate)) refuse(*user, nullptr);
      const bool pushes = user->is(OpKind::Push);
      const Type* type = pushes ? user->operand(1)->type : user->result()->pointee();
      // The runtime rounds each entry up.
      std::int64_t own = static_cast<std::int64_t>(
          llvm::alignTo(type->size * (pushes ? 1 : elements_of(*user)), pushes ? 8 : 16));
      for (const Op* op = user; op->parent != tape.parent; op = op->parent_op())
        if (op->parent_op()->is_loop())
          own = times(own, bounds_.most_iterations(*op->parent_op()), *user, op->parent_op());
      spend(*user, own);
      bytes += own;
    }
    tape.text = "adjoin::cuda::LocalTape<" + std::to_string(std::max<std::int64_t>(bytes, 8)) + ">";
  }

 private:
  std::int64_t elements_of(const Op& allocation) {
    std::int64_t length = 1;
    for (Value* count : allocation.counts())
      length = times(length, bounds_.most(count), allocation, loop_counted_by(count));
    return length;
  }

  std::int64_t times(std::int64_t amount, const Value* bound, const Op& cause,
                     const Op* loop) const {
    if (!bound) refuse(cause, loop);
    return std::min(amount, most_bytes + 1) *
           std::clamp<std::int64_t>(bound->integer, 0, most_bytes + 1);
  }

  void spend(const Op& cause, std::int64_t bytes) {
    if ((total_ += bytes) <= most_bytes) return;
    throw InputError(cause.location,
                     "each thread would keep more than " + std::to_string(most_bytes) +
                         " bytes for the backward sweep",
                     {advice()});
  }

  [[noreturn]] void refuse(const Op& cause, const Op* loop) const {
    std::vector<Remark> notes = {advice()};
    if (loop) notes.insert(notes.begin(), {loop->location, "it grows with this loop"});
    throw InputError(cause.location,
                     "the cache that each thread needs for this has no bound known at compile time",
                     notes);
  }

  Remark advice() const {
    return {nullptr,
            kernel_.parent ? "call the function itself in the kernel, and not its derivative"
            : kernel_.function->target == Target::Both
                ? "bound the loop by a constant, or declare the derivative for the host alone"
                : "bound the loop by a constant, or differentiate the host function that "
                  "launches the kernel, which keeps its caches in device memory"};
  }

  const Region& kernel_;
  ThreadBounds bounds_;
  std::int64_t total_ = 0;
};

}  // namespace

bool bound_local_memory(const Region& kernel) {
  Bounder bounder(kernel);
  bool changed = false;
  rewrite(kernel, [&](Op& op) {
    if (!op.is(OpKind::Local) || op.external) return;
    const bool is_tape = op.result()->pointee() == tape_type();
    changed |= is_tape || !op.counts().empty();
    if (is_tape)
      bounder.bound_tape(op);
    else if (!op.counts().empty())
      bounder.bound_array(op);
  });
  return changed;
}

}  // namespace adjoin
