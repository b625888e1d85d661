#pragma once

#include <map>

#include "transpiler/derive/rule_specialization.h"
#include "transpiler/ir/builder.h"

namespace adjoin {

/// Applies rules where their functions are called.
///
/// A forward rule is written out. For a reverse rule the call stays, and is followed by a linear
/// operation that has no text, and whose transpose is the rule.
class RuleExpansion {
 public:
  /// An argument's tangent or shadow; a constant if it has none.
  struct Derivative {
    Value* value;
    bool may_be_null;
  };

  RuleExpansion(Program& program, const Request& request) : program_(program), request_(request) {}

  /// Inserts what replaces `call` before it. Returns its result and that one's tangent, or nulls.
  std::pair<Value*, Value*> expand(Op& call, llvm::ArrayRef<Derivative> derivatives);

 private:
  Values branch_on_nulls(const Op& call, llvm::SmallVector<Derivative> derivatives,
                         const Builder& builder);
  Values apply(const Op& call, Values derivatives, const Builder& builder);
  const std::shared_ptr<SpecializedRule>& specialize(const Op& call, const Rule::Form& form,
                                                     Values& derivatives, const Builder& builder);
  Values write_forward_rule(const Op& call, Values derivatives, const Builder& builder);
  Op* defer_reverse_rule(const Op& call, llvm::ArrayRef<Value*> arguments, Values derivatives,
                         const Builder& builder);
  Value* defer_transpose(Op& call);

  Program& program_;
  const Request& request_;
  using Use = std::tuple<const Rule::Form*, std::vector<bool>, std::vector<const Type*>, Values>;
  std::map<Use, std::shared_ptr<SpecializedRule>> specialized_;
};

}  // namespace adjoin
