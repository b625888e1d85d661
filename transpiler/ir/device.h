// Device code in the IR. A *kernel* is a region that many threads run: the body of a Launch, or of
// a root that is not for the host alone.
#pragma once

#include "transpiler/ir/builder.h"

namespace adjoin {

/// What a GridValue stands for. The first six are *axes*, and the next six their extents.
enum Grid : std::uint8_t {
  ThreadIndex = 0,
  BlockIndex = 3,
  BlockExtent = 6,
  GridExtent = 9,
  ThreadNumber = 12,  // Counted through the whole grid.
  ThreadCount = 13,
};
constexpr int axis_count = 6;

/// A set of axes, one bit for each.
using Axes = unsigned;
constexpr Axes thread_axes = 0b000111;
constexpr Axes block_axes = 0b111000;
constexpr Axes all_axes = thread_axes | block_axes;

/// The operands of a Launch that follow its extents.
enum LaunchOperand : std::uint8_t { SharedBytes = 6, Stream = 7, FirstArgument = 8 };

inline constexpr const char* block_barrier = "__syncthreads";
/// The `text` of a Load or a Store of a volatile number.
inline constexpr const char* volatile_access = "volatile";
inline bool is_block_barrier(const Op& op) {
  return op.is(OpKind::Barrier) && op.text.starts_with(block_barrier);
}
inline bool is_dynamic_shared(const Op& op) {
  return op.is(OpKind::Shared) && !op.operands().empty();
}

/// The kernel that `region` is or is in, or null.
const Region* kernel_of(const Region& region);
inline const Region* kernel_of(const Op& op) { return kernel_of(*op.parent); }
/// The Launch around `region`, or null.
Op* launch_of(const Region& region);
std::vector<const Region*> kernels_of(const Program& program);
/// False for a `__device__` function, whose callers may be any threads with any arguments.
bool is_whole_kernel(const Region& kernel);

/// Whether `op`, or any operation inside it, passes `test`.
bool has_inside(const Op& op, llvm::function_ref<bool(const Op&)> test);
/// Whether threads may wait for one another in `region`. Compilers take `__restrict` to mean that
/// not even then can another thread have written through the pointer.
bool has_waits(const Region& region);
/// Whether the host, running `op`, hands work to the device.
bool starts_device_work(const Op& op);

/// The number of threads or blocks along an axis, as the host knows it.
inline Value* extent_of(const Op& launch, int axis) { return launch.operand((axis + 3) % 6); }
/// Says that `launch` now does more than the user's kernel.
inline void forget_original_kernel(Op& launch) {
  launch.external = nullptr;
  launch.set_operands(launch.operands().take_front(FirstArgument));
}
Value* count_threads(const Op& launch, const Builder& host);
Value* grid_value(const Builder& builder, int which);
Op* make_barrier(const Builder& builder);
/// Launches `count` threads, each of which runs `body` with its number, and waits for them.
void repeat_on_device(const Builder& builder, Value* count, const std::string& name,
                      llvm::function_ref<void(const Builder&, Value*)> body);

/// Where the configuration goes in the text of a launch. It is also the `text` of an Opaque that
/// launches a kernel which Adjoin cannot read.
inline constexpr const char* chevrons = "<<<>>>";
inline constexpr const char* kernel_header = "adjoin/kernels.h";
/// Calls a function of `adjoin::cuda` that has no derivative. It is pure if it has a `result`.
Op* call_runtime(const Builder& builder, const std::string& name, llvm::ArrayRef<Value*> arguments,
                 const Type* result = nullptr);
/// The call of that function that gives `value`, or null.
const Op* runtime_call_of(const Value* value, std::string_view name);

}  // namespace adjoin
