#include <map>

#include "transpiler/optimize/passes.h"

namespace adjoin {
namespace {

using Key = std::tuple<OpKind, Values, const Type*, std::int64_t, std::string, bool, bool>;

Key key_of(const Op& op) {
  return {op.kind,
          Values(op.operands()),
          without_const(op.result()->type),
          op.index,
          op.external ? op.external->text : op.text,
          op.linear,
          op.strong};
}

bool share(const Region& region, std::map<Key, Value*>& available) {
  bool changed = false;
  std::vector<std::map<Key, Value*>::iterator> added;
  for (Op* op : region.snapshot()) {
    std::map<Key, Value*> on_device;  // An address on the host may mean nothing there.
    for (const auto& inner : op->regions)
      changed |= share(*inner, op->is(OpKind::Launch) ? on_device : available);
    if (!op->is_pure() || op->results.size() != 1) continue;
    const auto [entry, is_new] = available.try_emplace(key_of(*op), op->result());
    if (is_new) {
      added.push_back(entry);
      continue;
    }
    if (entry->second->name.empty()) entry->second->name = op->result()->name;
    op->result()->replace_uses_with(entry->second);
    op->erase();
    changed = true;
  }
  for (const auto& entry : added) available.erase(entry);
  return changed;
}

}  // namespace

bool share_expressions(Program& program) {
  bool changed = false;
  for (const auto& function : program.functions) {
    std::map<Key, Value*> available;
    changed |= share(function->body, available);
  }
  return changed;
}

}  // namespace adjoin
