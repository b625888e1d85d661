// Where a derivative would be lost, Adjoin stops and says so.
#include "transpiler/analysis/activity.h"

#include <llvm/ADT/StringRef.h>

#include "transpiler/analysis/messages.h"

namespace adjoin {
namespace {

[[noreturn]] void refuse_bits(const Op& op, const std::string& how) {
  throw InputError(
      op.location, "cannot differentiate through the bits of a floating value (" + how + ")",
      {{nullptr,
        "move this into a function and give it an ADJOIN_FORWARD_RULE, or, to hold the value "
        "fixed, wrap it in 'adjoin::stop_gradient'"}});
}

/// A call that is not inlined is not part of any location, so it is added here.
void add_callers(const Program& program, const Function& function, InputError& error) {
  const Op* caller = nullptr;
  const std::vector<Function*> functions = reachable_functions(program.root());
  for (const Function* candidate : llvm::reverse(functions)) {
    if (candidate == &function) break;
    walk(candidate->body,
         [&](Op& op) { caller = !caller && op.callee == &function ? &op : caller; });
  }
  if (!caller) return;
  error.cause.location = inlined(error.cause.location, caller->location);
  add_callers(program, caller->parent->owner(), error);
}

/// A shared pointer's object is deleted here only if generated code has made it.
bool frees_only_own(const Op& free) {
  for (const Op* outer = free.parent_op(); outer; outer = outer->parent_op()) {
    const Op* test = outer->is(OpKind::If) ? outer->operand(0)->op : nullptr;
    if (test && test->external && test->external->keeps_numbers &&
        test->external->name == "give_up")
      return true;
  }
  return false;
}

/// Whether it is code that Adjoin cannot see into, and that may use MPI. In a program that has
/// messages, any function without a body may hold the other end of one.
bool hides_mpi(const Op& op, bool has_messages) {
  if (!op.is(OpKind::Opaque) || op.external->inactive || op.external->rule ||
      op.external->reach != External::Reach::Anything || op.external->name.starts_with("MPI_"))
    return false;
  return (has_messages && !op.external->symbol.empty()) ||
         llvm::StringRef(op.external->text).contains("ompi_mpi_") ||
         llvm::any_of(op.external->operand_types, [](const Type* type) {
           return type->is_handle() && type->element->name.ends_with("ompi_communicator_t");
         });
}

/// A call like `log(x)`, which can pass a derivative on only through globals.
bool only_takes_numbers(const Op& op) {
  return op.is(OpKind::Opaque) && op.results.empty() &&
         llvm::none_of(op.operands(), [](const Value* value) { return value->type->is_pointer(); });
}

}  // namespace

/// To the library, a `std::function` that generated code has made is empty.
void Activity::check_function_objects() const {
  PlaceSet made;
  const auto refuse = [](const Location& where) {
    throw InputError(
        where, "a 'std::function' that the primal makes cannot leave the code that Adjoin sees",
        {{nullptr, "make it outside the function, or in the call that takes it"}});
  };
  for (unsigned id = 0; id < memory_.size(); ++id) {
    if (!memory_[id].type || !memory_[id].type->is_function_object) continue;
    for (const unsigned target : memory_[memory_[id].fields[0]].targets) {
      const Value* owner = memory_[target].owner;
      if (!owner || !owner->defined_by(OpKind::Allocate) || !owner->pointee()->is_mirror) continue;
      made.set(id);
      if (memory_[id].origin != Place::Origin::Allocation) refuse(owner->op->location);
    }
  }
  if (made.empty()) return;
  for (const Op* op : ops_) {
    const bool is_outside = op->is(OpKind::Opaque)
                                ? !op->external->keeps_numbers && !op->external->is_last_resort &&
                                      !op->external->only_checks_overlap
                                : op == program_.root().body.yield();
    for (const Value* operand : is_outside ? op->operands() : llvm::ArrayRef<Value*>())
      if (memory_.reachable(operand).intersects(made)) refuse(op->location);
  }
}

/// The caller's shadow of a map would not gain or lose the entries that the map does.
void Activity::check_entries(const Op& op) const {
  for (const auto& [operand, type] : llvm::zip(op.operands(), op.external->operand_types)) {
    if (!type->is_pointer() || type->points_to_const || !type->element->entry) continue;
    for (const unsigned id : memory_.targets(operand)) {
      if (llvm::is_contained(seeds_.listed, memory_[id].owner) ||
          (seeds_.result && !program_.root().results().empty() &&
           memory_.reachable(program_.root().results()[0]).test(id)))
        throw InputError(op.location,
                         "cannot differentiate adding or removing entries in a map that is listed "
                         "or returned",
                         {{nullptr, "use 'at' on entries that are there, or work on a copy"}});
    }
  }
}

/// No rank can tell whether a number from another carries a derivative, so each one counts as such.
void Activity::check_other_ranks(const Op& op) const {
  const bool is_hidden = hides_mpi(op, !communicating_.empty());
  if (!is_hidden && (!calls_mpi(op) || op.external->name.starts_with("MPI_File_"))) return;
  bool has_buffer = false;
  bool names_floats = false;
  bool moves_floats = is_hidden && !op.results.empty() && op.result()->type->is_float();
  for (const auto& [operand, type] : llvm::zip(op.operands(), op.external->operand_types)) {
    const std::string_view name = predefined_name(operand);
    names_floats |= name == "ompi_mpi_double" || name == "ompi_mpi_float";
    moves_floats |= is_hidden && type->is_float();
    if (!type->is_pointer() || type->is_handle() || type->element->is_handle()) continue;
    has_buffer |= type->element->is_void();
    for (const unsigned id : memory_.reachable(operand) & floating_)
      moves_floats |= memory_[id].type || (memory_[id].owner && varied_from_[id] != Timeline::end);
  }
  if (!moves_floats && !(has_buffer && names_floats)) return;
  if (is_hidden) {
    std::vector<Remark> notes = op.external->reasons;
    notes.push_back({nullptr, "it may exchange floating numbers with other MPI ranks"});
    throw InputError(op.location, op.external->refusal, notes);
  }
  throw InputError(
      op.location, "cannot differentiate this call of '" + op.external->name + "'",
      {{nullptr,
        "use MPI_Send, Recv, Sendrecv, Isend, Irecv, Bcast, Reduce, Allreduce, Gather, Scatter or "
        "Allgather, on a 'double*' with MPI_DOUBLE or a 'float*' with MPI_FLOAT, and reduce with "
        "MPI_SUM, MPI_MAX or MPI_MIN"},
       {nullptr,
        "if these numbers carry no derivative on any rank, send and receive them in an "
        "ADJOIN_INACTIVE function"}});
}

void Activity::check() const {
  check_function_objects();
  for (const Op* op : ops_) check_other_ranks(*op);
  std::vector<const Op*> ops = ops_;
  // In `log(x); return g(x);` the first call is active only while `g` has no body, so blame `g`.
  std::stable_partition(ops.begin(), ops.end(),
                        [](const Op* op) { return !only_takes_numbers(*op); });
  // Opaque code makes everything that it is given seem to hold a derivative, integers included.
  std::stable_partition(ops.begin(), ops.end(), [](const Op* op) {
    return !op->is_access() || op->operand(0)->pointee()->is_real() ||
           op->operand(0)->pointee()->is_pointer();
  });
  for (const Op* op : ops) {
    try {
      if (op->regions.empty() && !op->is(OpKind::Call) && is_active(*op)) check(*op);
      if (op->is(OpKind::Opaque) && op->external->keeps_numbers && !op->external->inactive)
        check_entries(*op);
      if (op->is(OpKind::Free) && seeds_.reverse && !frees_only_own(*op)) {
        for (const unsigned id : memory_.targets(op->operand(0)) & shadowable_ & floating_)
          if (memory_[id].origin == Place::Origin::Parameter)
            throw InputError(
                op->location, "reverse mode cannot free memory that belongs to a listed parameter",
                {{nullptr, "keep the data in a std::vector, whose shadow Adjoin can resize"}});
      }
    } catch (InputError& error) {
      add_callers(program_, op->parent->owner(), error);
      throw;
    }
  }
}

void Activity::check(const Op& op) const {
  if (op.is(OpKind::Opaque)) return check_opaque(op);
  if (op.is(OpKind::Bitcast) && !op.result()->type->is_pointer()) refuse_bits(op, "bit_cast");
  if (op.is(OpKind::Copy))
    refuse_bits(op, op.text.empty() ? "a copy of a union or of a library class"
                                    : op.text + " between different types");
  if (op.is(OpKind::Fill) && accessed(op).intersects(mirrored_))
    refuse_bits(op, "memset over pointers");
  if (op.is(OpKind::VectorSwap) && op.stops_gradient &&
      !live_derivatives(memory_.owned(op.operand(0)), op).empty()) {
    throw InputError(op.location,
                     "an inactive function cannot move or swap a vector that carries a derivative",
                     {{nullptr, "copy it instead"}});
  }
  if (op.is_access() || op.is(OpKind::VectorData)) check_access(op);
  if (op.is(OpKind::Transfer)) check_transfer(op);
}

void Activity::check_transfer(const Op& op) const {
  const Type* type = op.operand(0)->pointee();
  if (contains(type, Type::Kind::Pointer) || accessed(op).intersects(mirrored_)) {
    throw InputError(op.location,
                     "cannot differentiate a copy, to or from the device, of pointers to "
                     "numbers that carry derivatives",
                     {{nullptr, "pass the pointers, or their struct, to the kernel by value"}});
  }
  if (!only_float_in(type)) {
    throw InputError(
        op.location, "cannot differentiate this " + op.text + ": the type of its data is not known",
        {{nullptr,
          "pass pointers to one type, whose floating numbers all have one precision, and a "
          "multiple of its size"}});
  }
  for (const unsigned id : live_derivatives(accessed(op, 1), op) - shadowable_)
    if (is_nullable(op.operand(1))) refuse_unshadowed(id, op);
}

void Activity::check_access(const Op& op) const {
  const Type* type = op.operand(0)->pointee();
  const PlaceSet places = accessed(op);
  if (type->is_pointer() || type->is_vector()) {
    if (op.is(OpKind::Store)) {
      // The caller could not have seeded a shadow that does not exist yet.
      for (const unsigned id : seeds_.reverse ? memory_.targets(op.operand(1)) : PlaceSet())
        if (memory_[id].owner && memory_[id].owner->defined_by(OpKind::Allocate) &&
            useful_until_[id] == Timeline::end)
          throw InputError(
              memory_[id].owner->op->location,
              "reverse mode cannot return new heap memory through a listed parameter",
              {{nullptr, "keep the data in a std::vector, whose shadow Adjoin can resize"}});
      return;
    }
    for (const unsigned holder : places - shadowable_) {
      PlaceSet behind = memory_.reachable(op.result()) & shadowable_;
      if (memory_[holder].targets.intersects(behind) && any_varied(behind, op) &&
          is_nullable(op.operand(0)))
        refuse_unshadowed(holder, op);
    }
    return;
  }
  if (!type->is_real()) refuse_bits(op, "memory that is also used as '" + spell(type) + "'");
  for (const unsigned id : live_derivatives(places, op)) {
    const Type* stored = memory_[id].type;
    if (stored && stored->is_scalar() && stored != without_lanes(type))
      refuse_bits(op, "memory that is also used as '" + spell(stored) + "'");
    const bool is_lost =
        op.is(OpKind::Load) ||
        (memory_[id].is_in_entry && llvm::is_contained(seeds_.listed, memory_[id].owner));
    if (is_lost && !shadowable_.test(id) && is_nullable(op.operand(0))) refuse_unshadowed(id, op);
  }
}

void Activity::check_rule(const Op& call) const {
  const std::string name = "'" + call.external->name + "'";
  const Rule::Form* form = call.external->rule->form_for(seeds_.reverse);
  if (!form) {
    throw InputError(
        call.location, "forward mode cannot differentiate " + name + ": it has only a reverse rule",
        {{nullptr, "give it an ADJOIN_FORWARD_RULE too, or make its definition visible"}});
  }
  if (any_varied(globals_seen_by(call) & floating_, call)) {
    throw InputError(
        call.location,
        "a derivative may reach " + name + " through a global, which its rule cannot list",
        {{nullptr, "pass that value as an argument"}});
  }
  bool gives_active = !call.results.empty() && is_active(call.result());
  for (std::size_t i = 0; i < call.operands().size(); ++i) {
    const Value* operand = call.operand(i);
    if (is_only_named(operand, call)) continue;
    const PlaceSet live =
        live_derivatives(memory_.reachable(operand) & floating_, call) |
        live_derivatives(memory_.writable(operand, call.external->operand_types[i]), call);
    if (i >= form->listed.size()) {
      gives_active |= !live.empty();
    } else if (form->listed[i]) {
      for (const unsigned id : live - shadowable_)
        if (varied_by_[id] && varied_by_[id] != &call && is_nullable(operand))
          refuse_unshadowed(id, call);
    } else if (operand->type->is_pointer() ? !live.empty() : is_active(operand)) {
      throw InputError(
          call.location,
          "cannot differentiate " + name + " with respect to argument " + std::to_string(i + 1) +
              ": its rule does not list it",
          {{nullptr, "list it in the rule, or, to hold it fixed, use 'adjoin::stop_gradient'"}});
    }
  }
  if (gives_active && !call.results.empty() && call.result()->type->is_pointer()) {
    throw InputError(call.location,
                     "a rule cannot differentiate the pointer that " + name + " returns",
                     {{nullptr, "return the value itself, or write it to a parameter"}});
  }
  if (gives_active && !form->lists_return) {
    throw InputError(
        call.location, "cannot differentiate the result of " + name + ": its rule does not list it",
        {{nullptr, "list 'return' in the rule, or wrap the call in 'adjoin::stop_gradient'"}});
  }
}

void Activity::check_opaque(const Op& op) const {
  const External& external = *op.external;
  if (external.rule && !external.inactive) return check_rule(op);
  if (external.keeps_numbers) return;
  const bool gives_pointer = !op.results.empty() && op.result()->type->is_pointer();
  if (gives_pointer && shadow_writes(op).empty()) {
    // A pointer to constants needs no shadow.
    if (!any_varied(memory_.reachable(op.result()) & shadowable_, op)) return;
  }
  if (external.inactive) {
    throw InputError(
        op.location,
        "'" + external.name +
            "' is inactive, but may change or hand back memory that carries a derivative",
        {{nullptr, "give it a pointer to const, or a copy, or make its definition visible"}});
  }
  throw InputError(op.location, external.refusal, external.reasons);
}

void Activity::refuse_unshadowed(unsigned id, const Op& read) const {
  const Place& place = memory_[id];
  const Op* write = varied_by_[id] ? varied_by_[id] : &read;
  if (write->is(OpKind::Opaque) && !write->external->rule) check_opaque(*write);
  Value* base = base_of(read.operand(0));
  while (base->defined_by(OpKind::Cast) || base->defined_by(OpKind::VectorData))
    base = base_of(base->op->operand(0));
  if (const Op* source = base->defined_by(OpKind::Opaque); source && !place.owner)
    throw InputError(source->location, source->external->refusal, source->external->reasons);
  std::vector<Remark> notes;
  if (write != &read) notes.push_back({read.location, "read back here"});
  std::string message = "a value that carries a derivative is kept in ";
  if (place.type && place.type->is_opaque()) {
    message += "an object of type '" + place.type->name + "', which Adjoin cannot look into";
    notes.push_back({nullptr, "keep it in an array, a plain struct or a std::vector"});
  } else if (place.is_in_entry && llvm::is_contained(seeds_.listed, place.owner)) {
    message += "a map that is behind a pointer, or in another map";
    notes.push_back({nullptr, "pass the map, or the struct that holds it, by reference"});
  } else if (place.origin == Place::Origin::Parameter) {
    const std::string name = place.owner->name == "self" ? "this" : place.owner->name;
    const bool is_scratch = llvm::is_contained(seeds_.scratch, place.owner);
    const Parameter& parameter = program_.root().parameters[place.owner->index];
    const std::string length = parameter.passing == Parameter::Passing::Value ? "[length]" : "";
    message += is_scratch ? "memory that the scratch parameter '" + name + "' points to"
                          : "'" + name + "', which is not listed, and is read back";
    notes.push_back({parameter.location,
                     "list '" + name + "' and pass its shadow" +
                         (is_scratch ? ""
                                     : ", or, if it holds only intermediate values, add 'scratch(" +
                                           name + length + ")'")});
  } else {
    message += place.owner ? (place.is_indirect ? "memory behind the global '" : "the global '") +
                                 place.owner->op->text + "'"
                           : "memory that Adjoin cannot trace";
    notes.push_back({nullptr, "keep it in a local variable, or in a parameter that is listed"});
  }
  throw InputError(write->location, message, notes);
}

}  // namespace adjoin
