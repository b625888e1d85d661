#include "transpiler/derive/rule_specialization.h"

#include "transpiler/analysis/effects.h"
#include "transpiler/derive/bind_messages.h"
#include "transpiler/derive/kept_pointers.h"
#include "transpiler/derive/nesting.h"
#include "transpiler/derive/pure_outputs.h"
#include "transpiler/derive/rule_calls.h"
#include "transpiler/derive/rule_copies.h"
#include "transpiler/derive/split.h"
#include "transpiler/derive/unused_slopes.h"
#include "transpiler/ir/clone.h"
#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

/// The parameter or allocation from which `pointer` was reached.
Value* origin_of(Value* pointer) {
  while (pointer->op && (pointer->op->is_address() || pointer->op->is_read()) &&
         pointer->type->is_pointer())
    pointer = pointer->op->operand(0);
  return pointer;
}

bool is_written_through(const Type* type) {
  if (!type->is_pointer()) return false;
  return !type->points_to_const ||
         (type->element->span_extent && llvm::any_of(type->element->fields, [](const Field& f) {
            return is_written_through(f.type);
          }));
}

class Specializer {
 public:
  Specializer(const Op& call, const Rule::Form& form, const std::vector<bool>& is_active,
              const Request& request)
      : call_(call),
        rule_(*call.external->rule),
        form_(form),
        is_active_(is_active),
        request_(request),
        is_reverse_(rule_.reverse && &form == &*rule_.reverse),
        code_(*(result_.code = std::make_shared<Program>())),
        root_(code_.add_function(form.body->name)),
        derivatives_(call.operands().size()) {}

  SpecializedRule run() {
    wrap();
    forget_sweeps(code_);
    stop_inactive_functions(code_);
    keep_messages_plain(code_);
    bind_kept_pointers(code_);
    while (type_void_arguments(code_) || tidy_locally(code_) || drop_needless_checks(code_) ||
           inline_needed_calls() || resolve_presence()) {
    }
    forget_tangents(code_);
    if (is_reverse_) start_adjoints_at_zero();
    for (std::size_t i = 0; !rule_.in_library && i < form_.listed.size(); ++i) {
      if (derivatives_[i])
        keep_shadow_in_place(code_, derivatives_[i], is_reverse_ && !is_writable(i));
      if (is_reverse_ && passing_of(rule_, i) == Parameter::Passing::Object)
        copy_if_changed(code_, root_.body.argument(i));
    }
    if (is_reverse_ && !rule_.in_library) check_writes();
    split();
    for (std::size_t i = 0; i < derivatives_.size(); ++i)
      result_.reads_result.push_back(reads_result(i));
    for (std::size_t i = 0; i < derivatives_.size(); ++i)
      if (is_absent(derivatives_[i]) && derivatives_[i]->type->is_pointer()) drop_accesses(i);
    while (tidy_locally(code_)) {
    }
    for (const Value* shadow : derivatives_)
      result_.needs_shadow.push_back(is_absent(shadow) && shadow->type->is_pointer() &&
                                     !shadow->users.empty());
    for (const auto& parameter : root_.body.arguments) {
      const auto* found = llvm::find(derivatives_, parameter.get());
      result_.shadow_of.push_back(
          found == derivatives_.end() ? -1 : static_cast<int>(found - derivatives_.begin()));
    }
    if (rule_.in_library) forget_names();
    return std::move(result_);
  }

 private:
  /// Makes the root call the rule, which has the signature that C++ gave it.
  void wrap() {
    root_.in_library = true;
    root_.location = form_.body->location;
    Builder builder(root_.body);
    auto hidden = std::make_shared<SourcePoint>(*root_.location);
    hidden->in_library = true;  // Messages and comments skip the wrapper, and name the call.
    builder.location = hidden;

    for (const Value* operand : call_.operands()) root_.add_parameter(operand->type, "");
    for (const auto& [i, operand] : llvm::enumerate(call_.operands()))
      if (is_listed(form_, i))
        derivatives_[i] = root_.add_parameter(without_const(operand->type), "");

    Function& body = import_function(code_, *form_.body);
    body.inactive = false;
    body.name = call_.external->name;  // Its result is named after it.
    Values arguments;
    Values outputs;  // Locals, whose last values are results.
    const auto pass = [&](Value* value) {
      arguments.push_back(fit_argument(builder, value, body.body.argument(arguments.size())->type));
    };
    for (std::size_t i = 0; i < form_.listed.size(); ++i) {
      pass(call_.operand(i)->is_constant() ? call_.operand(i) : root_.body.argument(i));
      if (!derivatives_[i]) continue;
      pass(derivatives_[i]);
      if (is_reverse_ && derivatives_[i]->type->is_real()) outputs.push_back(arguments.back());
    }
    const bool builds_result = derivatives_.size() > form_.listed.size();
    if (form_.lists_return && builds_result) {
      pass(derivatives_.back());
    } else if (form_.lists_return && is_reverse_) {
      pass(seed_ = root_.add_parameter(call_.result()->type, "seed"));
    } else if (form_.lists_return) {
      pass(outputs.emplace_back(builder.local(call_.result()->type, "", true)));
    }
    if (builds_result && !is_reverse_) pass(root_.body.argument(form_.listed.size()));

    for (const auto& result : builder.call(body, arguments)->results)
      root_.body.yield()->add_operand(result.get());
    for (Value* output : outputs) root_.body.yield()->add_operand(builder.load(output));
  }

  Values all_derivatives() const {
    Values all;
    llvm::copy_if(derivatives_, std::back_inserter(all), [](const Value* v) { return v; });
    if (seed_) all.push_back(seed_);
    return all;
  }

  bool is_absent(const Value* value) const {
    const auto* found = value ? llvm::find(derivatives_, value) : derivatives_.end();
    return found != derivatives_.end() && !is_active_[found - derivatives_.begin()];
  }

  /// The user's own functions stay calls where they have nothing to do with derivatives.
  bool inline_needed_calls() {
    const Split split(code_, all_derivatives());
    bool opened = false;
    walk(root_.body, [&](Op& op) {
      if (!split.touches(op)) return;
      if (op.callee) op.callee->never_inline = false;
      // A function that is applied to tangents is transposed and batched through its body.
      const Rule* rule = op.is(OpKind::Opaque) ? op.external->rule : nullptr;
      if (!rule || !rule->primal || rule->reverse || !needs_linear_code()) return;
      call_body(op, import_function(code_, *rule->primal));
      op.external = nullptr;
      opened = true;
    });
    if (opened) forget_sweeps(code_);
    return inline_calls(code_, [&](const Op& call) {
      return &call.parent->owner() == &root_ &&
             (rule_.in_library || !call.external || call.callee->in_library || split.touches(call));
    });
  }

  bool needs_linear_code() const { return request_.is_reverse() || request_.width > 0; }

  /// Answers `has_derivative`, `is_literal`, and comparisons of a shadow with null.
  bool resolve_presence() {
    bool changed = false;
    rewrite(root_.body, [&](Op& op) {
      if (op.is(OpKind::IsLiteral)) {
        op.replace_with(boolean(op.operand(0)->is_constant()));
        changed = true;
        return;
      }
      const bool tests_null = (op.is(OpKind::Eq) || op.is(OpKind::Ne)) &&
                              llvm::is_contained(derivatives_, op.operand(0)) &&
                              op.operand(0)->type->is_pointer() && op.operand(1)->is_constant();
      const bool casts_to_bool = op.is(OpKind::Cast) && op.result()->type->is_bool() &&
                                 op.operand(0)->type->is_pointer() &&
                                 llvm::is_contained(derivatives_, op.operand(0));
      if (!tests_null && !casts_to_bool && !op.is(OpKind::HasDerivative)) return;
      const bool is_present = !op.operand(0)->is_zero() && !is_absent(origin_of(op.operand(0)));
      op.replace_with(boolean(is_present != op.is(OpKind::Eq)));
      changed = true;
    });
    return changed;
  }

  /// The adjoint of a number was a parameter only so that `has_derivative` could tell it apart.
  void start_adjoints_at_zero() {
    for (Value*& adjoint : derivatives_) {
      if (!adjoint || adjoint->type->is_pointer()) continue;
      adjoint->replace_uses_with(zero(adjoint->type));
      root_.erase_parameter(std::exchange(adjoint, nullptr)->index);
    }
  }

  /// The backward sweep may still need the primal's numbers, and so may the caller.
  void check_writes() const {
    const EffectAnalysis effects(code_);
    walk(root_.body, [&](Op& op) {
      for (const unsigned id :
           op.external && !op.external->rule ? PlaceSet() : effects.of_itself(op).writes) {
        const Place& place = effects.points_to()[id];
        if (place.origin != Place::Origin::Parameter || place.owner->index >= form_.listed.size() ||
            !place.type || !place.type->is_float() ||
            (passing_of(rule_, place.owner->index) == Parameter::Passing::Object &&
             !place.is_indirect))
          continue;
        throw InputError(op.location,
                         "a reverse rule may write only shadows, but this changes '" +
                             parameter_name(rule_, place.owner->index) + "'",
                         {{nullptr, "work in a local copy"}});
      }
    });
  }

  void split() {
    const Split split(code_, all_derivatives());
    const Op* nonlinear = split.find_nonlinear();
    const Op* opaque = split.find_opaque();
    const std::size_t primal_results = is_reverse_ ? 0 : call_.results.size();
    for (const auto& [i, value] : llvm::enumerate(root_.results())) {
      const bool fits = i < primal_results ? !split.is_derivative(value)
                                           : split.is_derivative(value) || value->is_zero();
      if (!fits && !nonlinear) nonlinear = root_.body.yield();
    }
    result_.is_linear = !nonlinear && !opaque;
    if (result_.is_linear) {
      split.mark();
      if (request_.strong_zero) make_zeros_strong(code_);
      return;
    }
    // A reverse rule may clip its seed, say. It then runs once for each lane.
    if (is_reverse_) return;

    const Remark use{call_.location, "the rule is used here"};
    if (opaque && !needs_linear_code()) return;
    if (opaque) {
      throw InputError(
          opaque->location,
          "a forward rule that hands tangents to a recursive function, or to one without a body or "
          "a rule, serves only forward mode without a width",
          {{nullptr,
            "add an ADJOIN_REVERSE_RULE for reverse mode, or give that function a rule too"},
           use});
    }
    if (nonlinear->is(OpKind::Yield)) {
      throw InputError(
          root_.location,
          "a forward rule must be linear in its tangents, and its value must not depend on them",
          {use});
    }
    throw InputError(
        nonlinear->location, "a forward rule must be linear in its tangents",
        {{nullptr, "only add tangents to each other, and multiply or divide them by other values"},
         use});
  }

  std::vector<Op*> accesses_through(const Value* shadow) const {
    std::vector<Op*> accesses;
    walk(root_.body, [&](Op& op) {
      if (op.is_access() && op.operand(0)->pointee()->is_real() &&
          origin_of(op.operand(0)) == shadow)
        accesses.push_back(&op);
    });
    return accesses;
  }

  static bool clears(const Op* op) { return op->is(OpKind::Store) && op->operand(1)->is_zero(); }
  static bool sets(const Op* op) { return !op->is(OpKind::Load) && !clears(op); }
  bool is_writable(std::size_t i) const {
    return is_written_through(call_.external->operand_types[i]);
  }

  bool reads_result(std::size_t i) {
    if (i >= form_.listed.size()) return true;
    return is_reverse_ && !rule_.in_library && is_writable(i) &&
           !root_.body.argument(i)->users.empty() && call_.operand(i)->pointee()->size != 0 &&
           !call_.operand(i)->pointee()->is_opaque() &&
           (passing_of(rule_, i) != Parameter::Passing::Object ||
            call_.operand(i)->pointee()->span_extent) &&
           reads_contents(i) && is_pure_output(call_, i, code_, derivatives_[i]);
  }

  /// More than the sizes of its vectors and spans.
  bool reads_contents(std::size_t i) const {
    const EffectAnalysis effects(code_);
    const PlaceSet read = effects.of(root_.body).reads;
    for (const unsigned id : effects.points_to().reachable(root_.body.argument(i)) & read)
      if (const Type* type = effects.points_to()[id].type;
          !type || (type->is_scalar() && !type->is_pointer() &&
                    !(type->is_int() && call_.operand(i)->pointee()->span_extent)))
        return true;
    return false;
  }

  /// A missing shadow reads as zeros and forgets what it is given, unless the rule computes in it.
  void drop_accesses(std::size_t i) {
    const std::vector<Op*> accesses = accesses_through(derivatives_[i]);
    const auto loads = [](const Op* op) { return op->is(OpKind::Load); };
    bool is_handed_on = false;
    walk(root_.body, [&](Op& op) {
      for (Value* operand : op.external ? op.operands() : llvm::ArrayRef<Value*>())
        is_handed_on |= origin_of(operand) == derivatives_[i];
    });
    if (is_handed_on ||
        (is_writable(i) && llvm::any_of(accesses, loads) && llvm::any_of(accesses, sets)))
      return;
    for (Op* op : accesses) loads(op) ? op->replace_with(zero(op->result()->type)) : op->erase();
  }

  /// The library's own names, such as `r`, mean nothing where a rule is used.
  void forget_names() const {
    walk(root_.body, [](Op& op) {
      for (const auto& result : op.results) {
        if (!op.is_allocation()) result->name.clear();
        result->declared = false;
      }
    });
  }

  const Op& call_;
  const Rule& rule_;
  const Rule::Form& form_;
  const std::vector<bool>& is_active_;
  const Request& request_;
  bool is_reverse_;
  SpecializedRule result_;
  Program& code_;
  Function& root_;
  Values derivatives_;  // For each argument of the call, a parameter of the root or null.
  Value* seed_ = nullptr;
};

}  // namespace

bool is_listed(const Rule::Form& form, std::size_t i) {
  return i < form.listed.size() ? form.listed[i] : form.lists_return;
}

SpecializedRule specialize_rule(const Op& call, const Rule::Form& form,
                                const std::vector<bool>& is_active, const Request& request) {
  if (!form.body)
    throw InputError(call.location, "the rule for '" + call.external->name + "' has an error");
  return Specializer(call, form, is_active, request).run();
}

}  // namespace adjoin
