// Work on whole shadow objects. Sizes always come from the primal.
#pragma once

#include "transpiler/ir/builder.h"

namespace adjoin {

/// Stands for the tape until `plan_caches` knows which one is meant.
inline Value* pending_tape() { return zero(pointer_to(tape_type())); }

/// A blank object of `primal`'s type, or `length` of them, with its sizes.
Value* new_shadow(const Builder& builder, Value* primal, const std::string& name,
                  Value* length = nullptr);
/// Points the views in the blank `shadow` at zeros, as many as those in `primal` have.
void back_views(const Builder& builder, Value* shadow, Value* primal);
/// A copy of the view `shadow`, which leads to zeros if that is null.
Value* with_zeros_for_null(const Builder& builder, Value* shadow, Value* primal);
/// Gives the vectors in `shadow` the sizes of those in `primal`, and no less capacity, so that
/// later they move their elements only when their primals do.
void match_shape(const Builder& builder, Value* shadow, Value* primal);
/// Likewise, in a way that the backward sweep takes back.
void follow_shape(const Builder& builder, Value* shadow, Value* primal);
/// Whether it is the address of an Extent, or of the shape of a tensor, which shadows have too.
bool is_shared_extent(const Value* pointer);
/// Copies the tangents and pointers of `from` into `to`, which has the right shape.
void copy_shadow(const Builder& builder, Value* to, Value* from, Value* primal);
/// Adds each tangent of `shadow`, times its twin in `weights`, to what reverse mode differentiates.
void seed_shadow(const Builder& builder, Value* shadow, Value* weights, Value* primal,
                 const std::string& function);
Value* shape_of(const Builder& builder, Value* tensor);
/// Makes the derivative throw unless the size or shape that `shadow` was `given` is as `wanted`.
void check_equal(const Builder& builder, Value* given, Value* wanted, const std::string& function,
                 const std::string& shadow);
/// Does that for all the vectors and tensors in `shadow`.
void check_shape(const Builder& builder, Value* shadow, Value* primal, const std::string& function);
/// Throws at run time if an object with virtual functions has a shadow of another class. It follows
/// one pointer.
void check_classes(const Builder& builder, Value* shadow, Value* primal,
                   const std::string& function);

}  // namespace adjoin
