#include "transpiler/review/findings.h"

#include "transpiler/ir/array_name.h"

namespace adjoin {
namespace {

bool holds_both_sweeps(const Op& loop) {
  return !loop.backward && llvm::any_of(loop.body().ops, [](const auto& op) {
    return op->backward && !op->is(OpKind::Yield);
  });
}

/// The user's name for what `op` computes, if it is primal arithmetic.
std::string computed_variable(const Op& op) {
  const bool computes = op.is_pure() && !op.linear && op.results.size() == 1 &&
                        op.result()->declared && op.result()->type->is_float();
  return computes ? op.result()->name : "";
}

}  // namespace

Findings::Findings(const Request& request, Locator locate)
    : name(request.name + (request.instance.empty() ? "" : "<" + request.instance + ">")),
      declared_at(locate(request.location).value_or(SourcePlace())),
      locate_(std::move(locate)) {}

void Findings::add(Finding::Kind kind, const Location& location, std::string message) {
  const Location own = user_location(location);
  const auto place = own && !own->in_library ? locate_(own) : std::nullopt;
  all.insert({place.value_or(declared_at), kind, std::move(message)});
}

void Findings::note_pointers(const Program& program, const Entry& entry) {
  const Activity activity(program, entry.seeds);
  walk(program, [&](Op& op) {
    if (!op.is_access() || !op.location || op.location->in_library) return;
    const Value* value = op.is(OpKind::Load) ? op.result() : op.operand(1);
    if (const auto place = value->type->is_pointer() && activity.is_active(value)
                               ? locate_(op.location)
                               : std::nullopt)
      active[{place->path, place->line}].insert(op.operand(0)->name);
  });
}

void Findings::note_activity(const Program& program, const Entry& entry) {
  const Activity activity(program, entry.seeds);
  walk(program, [&](Op& op) {
    if (!op.regions.empty() || op.is(OpKind::Yield) || !activity.is_active(op)) return;
    for (Location at = op.location; at; at = at->inlined_at) {
      const auto place = at->in_library ? std::nullopt : locate_(at);
      if (!place) continue;
      std::set<std::string>& names = active[{place->path, place->line}];
      for (const Value* operand : op.operands())
        if (!operand->is_constant() && activity.is_active(operand))
          names.insert(name_behind(operand));
      for (const auto& result : op.results)
        if (activity.is_active(result.get())) names.insert(name_behind(result.get()));
    }
  });
  // A derivative of a higher order is often zero with good reason.
  if (program.root().order > 1) return;
  for (const auto& [parameter, argument] : llvm::zip(entry.request.parameters, entry.arguments)) {
    if (parameter.role != RequestedParameter::Role::Listed || activity.is_active(argument))
      continue;
    const bool is_output = argument->type->is_pointer() && !argument->type->points_to_const &&
                           parameter.declared.passing != Parameter::Passing::Object;
    add(Finding::Kind::Warning, parameter.declared.location,
        "'" + parameter.name + "' is listed, but cannot affect any " +
            (is_output ? "other output, and is never written" : "output"));
  }
}

void Findings::note_result(const Program& program) {
  std::set<std::string> computed;
  walk(program, [&](Op& op) {
    if (!op.backward) computed.insert(computed_variable(op));
  });
  computed.erase("");
  const auto remark = [&](const Op& op, std::string message) {
    add(Finding::Kind::Remark, op.location, std::move(message));
  };
  walk(program, [&](Op& op) {
    if (op.is_loop() && holds_both_sweeps(op))
      remark(op, "sweeps fused: each iteration is reversed as it ends, and its caches end with it");
    if (op.backward && computed.contains(computed_variable(op)))
      remark(op, "recomputed: '" + computed_variable(op) + "', which costs less than a cache");
    if (op.is(OpKind::Accumulate) && op.atomic && op.linear) {
      const std::string array = name_behind(op.operand(0));
      remark(op, "atomic: other threads may add to the same element" +
                     (array.empty() ? "" : " of '" + array + "'"));
    }
  });
}

std::string explanation(const Findings& findings) {
  const auto line = [](const SourcePlace& place, const char* level, const std::string& message) {
    return place.path + ":" + std::to_string(place.line) + ":" + std::to_string(place.column) +
           ": " + level + ": " + message + "\n";
  };
  std::string text;
  for (const Finding& finding : findings.all)
    text += line(finding.place, finding.kind == Finding::Kind::Warning ? "warning" : "remark",
                 (finding.kind == Finding::Kind::Cache ? "cached: " : "") + finding.message + " [" +
                     findings.name + "]");
  return text;
}

}  // namespace adjoin
