#include "transpiler/driver/sides.h"

#include <llvm/ADT/DenseMap.h>

#include <set>

#include "transpiler/ir/device.h"

namespace adjoin {
namespace {

/// What a function and its callees do outside their launches, as text that is only compared.
class HostPart {
 public:
  explicit HostPart(const Function& function) { add(function); }

  std::string text;
  bool launches = false;

 private:
  void add(const Function& function) {
    if (!seen_.insert(&function).second) return;
    if (function.request && function.request->primal) return add(*function.request->primal);
    add(function.body);
  }

  void add(const Region& region) {
    for (const auto& op : region.ops) {
      text += "\n" + std::string(name_of(op->kind)) + std::to_string(op->index) + op->text;
      if (op->external) text += op->external->name;
      for (const Value* operand : op->operands()) {
        text +=
            " " +
            (operand->is_constant()
                 ? std::to_string(operand->integer) + ":" +
                       std::to_string(std::hash<long double>()(operand->real))
                 : std::to_string(numbers_.try_emplace(operand, numbers_.size()).first->second));
      }
      launches |= op->is(OpKind::Launch);
      if (op->callee) add(*op->callee);
      for (const auto& inner : op->regions)
        if (!op->is(OpKind::Launch)) add(*inner);
    }
  }

  std::set<const Function*> seen_;
  llvm::DenseMap<const Value*, std::size_t> numbers_;
};

}  // namespace

bool Sides::wants_from_device(const Request& request) {
  if (!request.is_cuda) return true;
  needs_host_ |= request.target == Target::Host || request.target == Target::Both;
  if (request.target != Target::Host) return true;
  const HostPart part(*request.primal);
  if (part.launches) host_parts_[request.key()] = part.text;
  return part.launches;
}

bool Sides::wants_from_host(const Request& request) const {
  const auto found = host_parts_.find(request.key());
  if (found == host_parts_.end()) return true;
  if (found->second == HostPart(*request.primal).text) return false;
  throw InputError(
      request.location,
      "'" + request.primal_name +
          "' launches kernels, and on the host also runs code that depends on __CUDA_ARCH__",
      {{nullptr, "give that code a separate function for the host"}});
}

}  // namespace adjoin
