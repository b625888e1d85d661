// Reads sums such as `(row * n + column) * 3 + c` as numbers in a mixed radix.
#pragma once

#include <set>

#include "transpiler/analysis/affine.h"

namespace adjoin {

/// An unknown that is at least zero.
struct Digit {
  std::optional<Polynomial> most;
  /// It tells threads apart. A loop's counter, which does not, need not be recovered.
  bool identifies = false;
};
using Digits = std::map<Value*, Digit>;

/// A sum of digits times fixed factors, and of fixed terms.
struct Numeral {
  Polynomial sum;
  std::int64_t width = 1;         // It stands for this many numbers, from `sum` on.
  std::vector<Polynomial> facts;  // Each is at least zero.
};

/// The identifying digits that must be the same wherever two of `numerals`, or one of them twice,
/// stand for one number. All that is not among `digits` is fixed.
std::set<Value*> recoverable_digits(llvm::ArrayRef<Numeral> numerals, const Digits& digits);

}  // namespace adjoin
