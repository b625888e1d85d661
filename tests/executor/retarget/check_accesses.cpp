#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tests/executor/retarget/passes.h"

namespace executor {
namespace {

struct Access {
  Action action;
  llvm::Value* address;
  llvm::Value* bytes;
  llvm::Align alignment;
};

/// Moves the builder into a new block that runs in the rare case that `condition` holds.
void branch_off(llvm::IRBuilder<>& builder, llvm::Value* condition) {
  llvm::MDNode* weights = llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights();
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(),
                                                         /*Unreachable=*/false, weights));
}

/// The size of a local variable or a parameter, or 0 if `object` is neither.
std::uint64_t local_size(const llvm::Value* object, const llvm::DataLayout& layout) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object))
    return variable->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(object);
  return parameter ? parameter->getPassPointeeByValueCopySize(layout) : 0;
}

/// If the access is known to be to a local variable, checks its bounds and returns true.
bool check_local(llvm::Instruction& instruction, const Access& access) {
  const llvm::DataLayout& layout = instruction.getDataLayout();
  llvm::Value* object = llvm::getUnderlyingObject(access.address, /*MaxLookup=*/0);
  const std::uint64_t size = local_size(object, layout);
  if (size == 0 || access.action == Action::atomic || access.action == Action::cached_load)
    return false;

  llvm::IRBuilder<> builder(&instruction);
  const auto known = access.address->getPointerOffsetFrom(object, layout);
  llvm::Value* offset = known ? builder.getInt64(*known)
                              : builder.CreatePtrDiff(builder.getInt8Ty(), access.address, object);
  llvm::Value* limit = builder.getInt64(size);
  llvm::Value* is_outside =
      builder.CreateOr(builder.CreateICmpUGT(offset, limit),
                       builder.CreateICmpUGT(builder.CreateAdd(offset, access.bytes), limit));
  if (is_outside == builder.getFalse()) return true;
  llvm::Value* site = make_site(instruction, access.action);
  branch_off(builder, is_outside);
  call_library(builder, "leave_local_variable", {site, offset, limit});
  return true;
}

/// The bytes that a store is about to write, so that the library can compare them with the old.
llvm::Value* new_bytes(llvm::IRBuilder<>& builder, llvm::Instruction& instruction) {
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction))
    return builder.CreateAddrSpaceCast(copy->getRawSource(), builder.getPtrTy());
  llvm::Value* value = llvm::cast<llvm::StoreInst>(instruction).getValueOperand();
  llvm::Value* copy =
      llvm::IRBuilder<>(&instruction.getFunction()->front().front()).CreateAlloca(value->getType());
  builder.CreateStore(value, copy);
  return copy;
}

void check(llvm::Instruction& instruction, const Access& access) {
  if (check_local(instruction, access)) return;
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type* word = builder.getInt64Ty();
  llvm::Value* site = make_site(instruction, access.action, access.alignment);
  llvm::Value* address = builder.CreatePtrToInt(access.address, word);

  if (llvm::isa<llvm::Constant>(access.bytes)) {
    const auto member = [&](std::size_t offset) {
      return builder.CreateLoad(word, builder.CreatePtrAdd(site, builder.getInt64(offset)));
    };
    // Rotating divides an aligned offset by the alignment, and makes any other huge.
    llvm::Value* offset = builder.CreateSub(address, member(offsetof(Site, begin)));
    llvm::Value* place = builder.CreateIntrinsic(
        word, llvm::Intrinsic::fshr, {offset, offset, builder.getInt64(Log2(access.alignment))});
    branch_off(builder, builder.CreateICmpUGE(place, member(offsetof(Site, free_places))));
  }

  if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction))
    call_library(builder, "fill",
                 {site, address, access.bytes, builder.CreateZExt(fill->getValue(), word)});
  else if (access.action == Action::store)
    call_library(builder, "store", {site, address, access.bytes, new_bytes(builder, instruction)});
  else
    call_library(builder, "access", {site, address, access.bytes});
}

llvm::SmallVector<Access, 2> accesses_of(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  const auto single = [&](Action action, auto* access, llvm::Type* type) {
    return Access{access->isAtomic() ? Action::atomic : action, access->getPointerOperand(),
                  builder.getInt64(instruction.getDataLayout().getTypeStoreSize(type)),
                  access->getAlign()};
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const bool is_cached = load->getPointerAddressSpace() == 1 &&
                           load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, nullptr);
    if (llvm::getUnderlyingObject(load->getPointerOperand())->getName() == "executor_registers")
      return {};
    return {single(is_cached ? Action::cached_load : Action::load, load, load->getType())};
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return {single(Action::store, store, store->getValueOperand()->getType())};
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return {single(Action::atomic, update, update->getType())};
  if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return {single(Action::atomic, swap, swap->getNewValOperand()->getType())};

  llvm::SmallVector<Access, 2> accesses;
  if (auto* write = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    llvm::Value* bytes = builder.CreateZExt(write->getLength(), builder.getInt64Ty());
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(write))
      accesses.push_back(
          {Action::load, copy->getRawSource(), bytes, copy->getSourceAlign().valueOrOne()});
    accesses.push_back(
        {Action::store, write->getRawDest(), bytes, write->getDestAlign().valueOrOne()});
  }
  return accesses;
}

}  // namespace

void check_accesses(llvm::Module& module) {
  for (llvm::Instruction* instruction : instructions_of(module)) {
    // The optimiser must not conclude that an index is in bounds before the check has.
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction))
      element->setNoWrapFlags(llvm::GEPNoWrapFlags::none());
    for (const Access& access : accesses_of(*instruction)) check(*instruction, access);
  }
}

}  // namespace executor
