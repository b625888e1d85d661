#pragma once

#include "transpiler/analysis/affine.h"
#include "transpiler/analysis/effects.h"
#include "transpiler/analysis/timeline.h"

namespace adjoin {

/// Whether a loop only adds to its carried value number `i`, and does not otherwise use it.
bool is_sum(const Op& loop, std::size_t i);

/// Whether different iterations of `loop` are sure to touch different elements through `accesses`.
bool touch_distinct_elements(const Op& loop, llvm::ArrayRef<const Op*> accesses);

constexpr int longest_reach = 9;
/// How far apart two iterations must be to touch different elements, if that is at most
/// `longest_reach`. `is_same` says whether two bases, if they meet at all, are equal.
std::optional<int> reach_of(const Op& loop, llvm::ArrayRef<const Op*> accesses,
                            llvm::function_ref<bool(const Value*, const Value*)> is_same);

/// "max" or "min", if the loop's carried value number `i` is only that of itself and other values.
const char* extremum_of(const Op& loop, std::size_t i);

/// Whether no value that one iteration of `loop` leaves in `buffer` is read outside that iteration.
/// `accesses` are all those to `buffer`, a Local, in the program.
bool is_private(const Op& loop, Value* buffer, llvm::ArrayRef<const Op*> accesses,
                const Timeline& timeline);

/// Whether `buffer`, likewise, is all zeros whenever an iteration of `loop` starts or ends.
bool is_clear_between_iterations(const Op& loop, Value* buffer, llvm::ArrayRef<const Op*> accesses,
                                 const Timeline& timeline);

/// The `text` of a Local that was private to each iteration of the one loop that uses it.
constexpr std::string_view reused_by_iterations = "reused";

/// How many of its innermost elements a Local has.
Polynomial length_of(const Value* buffer);

/// Whether `op` is sure to write the first `length` objects at `pointer`.
bool overwrites_all(const Op& op, const Value* pointer, Value* length);

/// Whether each element of `buffer`, a Local, is sure to be written before it is read.
bool is_written_before_read(const Value* buffer);

/// If `value` is pure and the same in every iteration of `loop`, the operations of the loop that
/// compute it, in order.
std::optional<std::vector<const Op*>> invariant_formula(const Value* value, const Op& loop);

/// How many elements `pointer` moves on in each iteration of `loop`, if that is fixed.
std::optional<Polynomial> stride_of(Value* pointer, const Op& loop);

}  // namespace adjoin
