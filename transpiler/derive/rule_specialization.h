#pragma once

#include "transpiler/ir/request.h"

namespace adjoin {

/// A rule as one function without calls on derivatives, for one pattern of active and constant
/// arguments.
///
/// A forward rule takes the call's arguments and then their derivatives, and gives the call's
/// result and its tangent. A reverse rule takes the arguments, the shadows of those that are
/// pointers and the seed of a scalar result, and gives the adjoints of those that are numbers.
struct SpecializedRule : Adjoint {
  /// For each argument: it has no shadow, yet the rule cannot do without one.
  std::vector<bool> needs_shadow;
};

/// `is_active` says which arguments of `call` have a derivative. Throws `InputError` if the rule
/// cannot serve `request`.
SpecializedRule specialize_rule(const Op& call, const Rule::Form& form,
                                const std::vector<bool>& is_active, const Request& request);

/// Whether argument `i` of `call` has a derivative in `form`. A result of class type is the last.
bool is_listed(const Rule::Form& form, std::size_t i);

}  // namespace adjoin
