#pragma once

#include <deque>

#include "transpiler/emit/inlining.h"

namespace adjoin {

/// A C++ variable, and the values that it holds in turn.
struct Variable {
  enum class Form : std::uint8_t {
    Scalar,     // `name` is the value.
    Object,     // The value is `&name`.
    Blank,      // The value is `name.get()`.
    Container,  // The value is `name.data()`.
  };
  Form form = Form::Scalar;
  const Type* type = nullptr;  // Of the value, with the `const` that C++ sees.
  std::vector<const Value*> values;
  const Value* namesake = nullptr;  // The one of them with the best name.
  const Op* anchor = nullptr;       // It is declared at or just before this. Null for a parameter.
  bool is_read = false;
  std::string name;  // Empty until its declaration is printed.

  bool is_declared() const { return !name.empty(); }
};

/// Gives a variable to each value that is not inlined. Values share one if that saves a copy or a
/// second name, and they are never needed at the same time.
class Variables {
 public:
  Variables(const Function& function, const InliningPlan& plan);

  /// Null for a constant or an inlined value.
  Variable* of(const Value* value) const { return variables_.lookup(value); }
  llvm::SmallVector<Variable*, 2> anchored_at(const Op* op) const { return anchored_.lookup(op); }

 private:
  using Range = std::vector<std::pair<unsigned, unsigned>>;  // Closed intervals of points.

  Variable& add(const Value* value, const Op* anchor);
  void add_loop(const Op& loop);
  void add_lifetime(const Value* value, unsigned defined, Variable& variable);
  void merge_copy(const Value* source, const Value* target);
  void merge_namesakes();
  bool try_merge(Variable& kept, Variable& other);

  const InliningPlan& plan_;
  std::deque<Variable> storage_;
  llvm::DenseMap<const Value*, Variable*> variables_;
  std::map<const Variable*, Range> ranges_;  // Only of those that may be shared.
  llvm::DenseMap<const Op*, llvm::SmallVector<Variable*, 2>> anchored_;
};

}  // namespace adjoin
