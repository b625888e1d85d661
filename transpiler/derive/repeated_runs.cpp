#include "transpiler/derive/repeated_runs.h"

#include <llvm/ADT/StringSet.h>

#include "transpiler/analysis/effects.h"
#include "transpiler/derive/objects.h"
#include "transpiler/ir/clone.h"

namespace adjoin {
namespace {

void copy_all(const Builder& builder, Value* to, Value* from, Value* length) {
  builder.repeat(length, [&](const Builder& body, Value* i) {
    copy_object(body, body.offset(to, i), body.offset(from, i));
  });
}

}  // namespace

RepeatedRuns::RepeatedRuns(const Builder& builder, const Request& request,
                           llvm::ArrayRef<Value*> arguments, llvm::ArrayRef<Value*> lengths) {
  Program primal;
  const Function& root = import_function(primal, *request.primal);
  const EffectAnalysis analysis(primal);
  const PointsTo& memory = analysis.points_to();
  const Effects effects = analysis.of(root.body);
  const PlaceSet state = effects.reads & effects.writes;

  for (const auto& [i, argument] : llvm::enumerate(arguments)) {
    const Value* own = root.body.argument(i);
    is_written_.push_back(memory.reachable(own).intersects(effects.writes));
    const bool is_one_object = root.parameters[i].passing != Parameter::Passing::Value;
    Value* length = is_one_object ? constant(int_type(), 1) : lengths[i];
    PlaceSet lost = memory.reachable(own) & state;
    if (length && memory.owned(own).intersects(state) && can_copy(argument->pointee())) {
      save(builder, argument, length, argument->name);
      lost = lost - memory.owned(own);
    }
    // What is left may be a counter or a stream, but no number that a derivative depends on.
    for (const unsigned place : lost) {
      if (!memory[place].type || !memory[place].type->is_float() ||
          request.parameters[i].role == RequestedParameter::Role::Scratch)
        continue;
      throw InputError(
          root.parameters[i].location,
          "'" + request.name + "' runs '" + request.primal_name +
              "' several times, and cannot undo its changes to '" + argument->name + "' in between",
          {{request.location, length ? "keep those numbers by value, or in a std::vector"
                                     : "state its length, as in 'scratch(" + argument->name + "[n])'"}});
    }
  }

  // Other threads may be reading a global that only opaque code might write.
  PlaceSet assigned;
  walk(primal, [&](Op& op) {
    if (!op.callee && !op.external) assigned |= analysis.of_itself(op).writes;
  });
  llvm::StringSet<> seen;
  walk(primal, [&](Op& op) {
    if (op.is(OpKind::Global) && memory.owned(op.result()).intersects(state & assigned) &&
        can_copy(op.result()->pointee()) && seen.insert(op.text).second)
      save(builder, builder.make_like(op, {})->result(), constant(int_type(), 1), op.text);
  });
}

void RepeatedRuns::save(const Builder& builder, Value* original, Value* length,
                        const std::string& name) {
  Value* saved = builder.array(original->pointee(), length, "initial_" + name);
  saved->op->zeroed = !original->pointee()->is_value();
  saved->op->cache = !saved->op->counts().empty();
  copy_all(builder, saved, original, length);
  copies_.push_back({original, saved, length});
}

void RepeatedRuns::restore(const Builder& builder) const {
  for (const Copy& copy : copies_) copy_all(builder, copy.original, copy.saved, copy.length);
}

}  // namespace adjoin
