#include "transpiler/ir/device.h"

namespace adjoin {

const Region* kernel_of(const Region& region) {
  if (!region.parent) return region.function->target != Target::Host ? &region : nullptr;
  return region.parent->is(OpKind::Launch) ? &region : kernel_of(*region.parent);
}

Op* launch_of(const Region& region) {
  const Region* kernel = kernel_of(region);
  return kernel ? kernel->parent : nullptr;
}

std::vector<const Region*> kernels_of(const Program& program) {
  std::vector<const Region*> kernels;
  if (program.root().target != Target::Host) kernels.push_back(&program.root().body);
  walk(program, [&](Op& op) {
    if (op.is(OpKind::Launch)) kernels.push_back(&op.body());
  });
  return kernels;
}

bool is_whole_kernel(const Region& kernel) {
  return kernel.parent || kernel.function->target == Target::Kernel;
}

bool has_inside(const Op& op, llvm::function_ref<bool(const Op&)> test) {
  return test(op) || llvm::any_of(op.regions, [&](const auto& region) {
           return llvm::any_of(region->ops,
                               [&](const auto& inner) { return has_inside(*inner, test); });
         });
}

bool has_waits(const Region& region) {
  bool found = false;
  walk(region, [&](Op& op) {
    found |=
        op.is(OpKind::Barrier) || op.is(OpKind::Call) || (op.external && op.external->synchronizes);
  });
  return found;
}

bool starts_device_work(const Op& op) {
  const auto does_itself = [](const Op& each) {
    return each.is(OpKind::Launch) || each.is(OpKind::Transfer) ||
           (each.external && each.external->rule && each.external->rule->on_device);
  };
  return has_inside(op, [&](const Op& inner) {
    bool found = does_itself(inner);
    if (inner.callee)
      for (const Function* function : reachable_functions(*inner.callee))
        walk(function->body, [&](Op& each) { found |= does_itself(each); });
    return found;
  });
}

Value* count_threads(const Op& launch, const Builder& host) {
  Value* threads = constant(long_type(), 1);
  for (int axis = axis_count; axis-- > 0;)
    threads = host.mul(threads, host.cast(extent_of(launch, axis), long_type()));
  if (threads->op && threads->name.empty()) {
    threads->name = "grid_threads";
    threads->declared = true;
  }
  return threads;
}

Value* grid_value(const Builder& builder, int which) {
  static constexpr const char* names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
  Op* op = builder.make(OpKind::GridValue, {},
                        which < ThreadNumber ? builtin_type("unsigned int") : long_type());
  op->index = which;
  op->text = which == ThreadNumber  ? "adjoin::cuda::thread_number()"
             : which == ThreadCount ? "adjoin::cuda::thread_count()"
                                    : std::string(names[which / 3]) + "." + "xyz"[which % 3];
  return op->result();
}

Op* make_barrier(const Builder& builder) {
  Op* barrier = builder.make(OpKind::Barrier, {});
  barrier->text = block_barrier;
  barrier->location = nullptr;
  return barrier;
}

void repeat_on_device(const Builder& builder, Value* count, const std::string& name,
                      llvm::function_ref<void(const Builder&, Value*)> body) {
  const Type* extent = builtin_type("unsigned int");
  Value* one = constant(extent, 1);
  constexpr int block = 256;
  count = builder.cast(count, long_type());
  Value* blocks = builder.add(builder.binary(OpKind::Div, count, constant(long_type(), block)),
                              constant(long_type(), 1));
  // The work around it may be on any stream.
  call_runtime(builder, "synchronize", {});
  Op* launch =
      builder.make(OpKind::Launch, {builder.cast(blocks, extent), one, one, constant(extent, block),
                                    one, one, zero(size_type()), zero(pointer_to(void_type()))});
  launch->text = name;
  const Builder thread = builder.at(launch->add_region());
  Value* number = grid_value(thread, ThreadNumber);
  body(thread.at(*thread.make_if(thread.binary(OpKind::Lt, number, count))->regions[0]), number);
  call_runtime(builder, "synchronize", {});
}

Op* call_runtime(const Builder& builder, const std::string& name, llvm::ArrayRef<Value*> arguments,
                 const Type* result) {
  auto external = std::make_shared<External>();
  external->name = name;
  external->text = "adjoin::cuda::" + name + "(";
  for (const auto& [i, argument] : llvm::enumerate(arguments)) {
    const bool is_object =
        argument->type->is_pointer() &&
        (argument->pointee() == tape_type() ||
         (argument->op && argument->op->is(OpKind::Shared) && !is_dynamic_shared(*argument->op)));
    external->text += std::string(i > 0 ? ", $" : "$") + (is_object ? "*" : "") + std::to_string(i);
    external->operand_types.push_back(argument->type);
  }
  external->text += ")";
  external->reach = result ? External::Reach::Nothing : External::Reach::Arguments;
  external->inactive = true;
  external->throws = false;
  external->header = kernel_header;
  Op* op = builder.make(OpKind::Opaque, arguments, result);
  op->external = external;
  return op;
}

const Op* runtime_call_of(const Value* value, std::string_view name) {
  const Op* op = value->defined_by(OpKind::Opaque);
  return op && op->external->header == kernel_header && op->external->name == name ? op : nullptr;
}

}  // namespace adjoin
