// The optimisations. Each maps valid IR to valid IR that computes the same, and returns whether it
// changed anything. Under `Program::exact` none changes how primal results are rounded. None
// makes floating arithmetic run where it did not, which could feed a NaN to a derivative.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Inlines calls that cannot be left to the original function, and accessors that would hide
/// indices and sizes from the analyses.
bool inline_small_calls(Program& program);
/// Inlines the calls that `wanted` picks, unless they are recursive, or large and made in several
/// places.
bool inline_calls(Program& program, llvm::function_ref<bool(const Op&)> wanted);
/// Likewise, whatever their size and attributes.
bool force_inline(Program& program, llvm::function_ref<bool(const Op&)> wanted);
/// Inlines every call in a kernel that is not recursive: what its threads share is only to be seen
/// in the whole.
bool inline_device_calls(Program& program);

/// Rewrites the functions named by ADJOIN_INACTIVE so that nothing in them has a derivative.
bool stop_inactive_functions(Program& program);

/// Splits local structs and small arrays into their parts, and then runs `fix_vector_sizes`.
bool split_locals(Program& program);
/// Gives local vectors that are sized once the form of an array.
bool fix_vector_sizes(Program& program);
/// Replaces a swap of two local vectors by an exchange of their later uses.
bool rename_swapped_vectors(Program& program);
/// Turns local scalars whose address goes nowhere into SSA values.
bool promote_locals(Program& program);
/// Rewrites `malloc`, `memcpy`, `memmove` and `memset` in terms of the types that they act on.
bool type_raw_memory(Program& program);

/// One round of the passes that need no analysis of memory, for code outside the pipeline.
bool tidy_locally(Program& program);

/// Folds constants and applies small rewrites to single operations. Leaves regions as they are.
bool simplify_expressions(Program& program);
/// Removes branches that are decided, and values that a loop or branch only passes along.
bool simplify_control(Program& program);
/// Computes each pure expression once.
bool share_expressions(Program& program);
/// Reuses loaded and stored values, drops overwritten stores, and turns `x = x + y` into
/// Accumulate.
bool forward_memory(Program& program);
bool remove_dead_code(Program& program);
/// The operations that running `program` needs. `roots` may disown some with effects or Recalls.
llvm::DenseSet<const Op*> live_ops(const Program& program,
                                   llvm::function_ref<bool(const Op&)> roots);

/// Moves sizes and addresses that do not change out of loops.
bool hoist_invariants(Program& program);
/// Unrolls the short loops whose counters keep `split_locals` from a local array.
bool unroll_tiny_loops(Program& program);
/// Makes a read that both sides of a branch start with once, before it.
bool hoist_common_reads(Program& program);
/// Turns While loops with a counter into For loops, and other counters into formulas.
bool count_loops(Program& program);
/// Does that for the loops of kernels that stride through a grid, or halve or double their counter.
bool count_device_loops(Program& program);

/// Makes a While in a kernel a For, after a loop that only counts, if integers alone decide when it
/// ends. The count can be found again, where the While would need a cache.
bool count_loops_ahead(Program& program);

/// Makes a While test only a flag, and evaluate its old condition in its body.
void move_condition_into_body(Op& loop);
/// Does that to each While whose condition has effects, which differentiation cannot handle there.
bool purify_conditions(Program& program);
/// Makes a running maximum track the index of its winner, and look the value up after the loop,
/// so that the loop itself carries no derivative.
bool track_winners(Program& program, llvm::function_ref<bool(const Value*)> is_active);

/// Does arithmetic on the numbers that lanes are multiplied by once, and not in each lane.
///   d_x * a / b   becomes   d_x * (a / b)
bool merge_scales(Program& program);
/// Adds up like terms, and multiplies by each constant once, in arithmetic on derivatives.
///   d * (c * x) + d * x * c   becomes   d * (c * x) * 2
bool collect_terms(Program& program);
/// Divides once where a loop divides several derivatives by one number.
bool share_reciprocals(Program& program);
/// Reads the pointers that an innermost loop does not change, such as the row of `m[i][j]`, before
/// the loop, which gives its accesses strides. They may be invalid unless it runs, so that is
/// tested.
bool hoist_rows(Program& program);
/// Moves a store that each iteration of a loop repeats, such as that of a cache, before the loop.
bool hoist_repeated_stores(Program& program);
/// Calls a math function before the loops that do not change its arguments, if those are to run.
bool hoist_math_calls(Program& program);
/// Keeps a number that every iteration adds to in a variable until the loop ends.
bool sum_in_registers(Program& program);
/// Makes the arrays that each iteration of a loop would allocate, at the same size, only once.
bool hoist_temporaries(Program& program);
/// Stores the first term of each element of a shadow that is all zeros, and drops the clearing.
bool store_first_terms(Program& program);
/// Makes one loop of two neighbours in the backward sweep that go through the same elements.
bool join_loops(Program& program);
/// Leaves arrays of derivatives uninitialised if they are overwritten before they are read.
bool skip_zeroing(Program& program);
/// Removes the last stores to a local if nothing reads them, such as those that clear its adjoints.
bool drop_last_stores(Program& program);
/// Writes both parts of a complex number in one statement. It only makes the output easier to read,
/// and leaves opaque code, so it comes last.
bool join_complex_parts(Program& program);
/// Marks the innermost loops whose iterations can run in SIMD lanes.
bool mark_simd_loops(Program& program);

}  // namespace adjoin
