// What a model of a library function can say that C++ cannot. The front end knows these by name.
#pragma once

#include <cstddef>

namespace adjoin::detail {

/// Heap memory from a library's own global functions, which must be passed by name.
void* allocate_with(void* (*allocate)(std::size_t), std::size_t bytes);
void free_with(void (*release)(void*), void* memory);

/// Whether destroying a `T` does nothing but free vectors.
template <class T>
bool cleans_itself();

/// Whether the program looks at the factors in any of Eigen's factorisations.
bool reads_factors();

/// A library function that has a rule and returns a handle keeps the pointers that the rule lists.
/// This is number `slot` of them, whose value is `address`, as a pointer of the program's own, and
/// so with its shadow. Adjoin may guess wrong, so compare the two before use. If it has no guess,
/// `refusal` and `advice` make the error.
template <class Handle, class Number>
Number* kept_pointer(const Handle* handle, int slot, Number* address, const char* refusal,
                     const char* advice);

}  // namespace adjoin::detail
