#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>

#include "tests/cuda/emulation/machine.h"

namespace emulation {
namespace {

/// Unused addresses after each block, so that a stray index does not land in the next.
constexpr std::size_t margin = std::size_t{1} << 20;
constexpr std::size_t poison_file_bytes = std::size_t{16} << 20;
/// How many freed blocks keep their addresses, so that a dangling pointer leads nowhere.
constexpr std::size_t quarantined_blocks = 256;

bool are_blocks_exposed = false;

struct Block {
  std::size_t bytes;
  cudaMemoryType type;
  int device;
  bool is_variable = false;
};

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

std::map<void*, Block>& blocks() {
  static auto* const all = new std::map<void*, Block>;
  return *all;
}

/// The block that holds all of these bytes.
const Block* block_of(const void* address, std::size_t bytes) {
  auto after = blocks().upper_bound(const_cast<void*>(address));
  if (after == blocks().begin()) return nullptr;
  const auto& [start, block] = *--after;
  return number_of(address) + bytes <= number_of(start) + block.bytes ? &block : nullptr;
}

void* reserve(void* address, std::size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0);
  return mmap(address, bytes + margin, PROT_NONE, flags, -1, 0);
}

int make_poison_file() {
  const int file = memfd_create("poison", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, poison_file_bytes) != 0) crash("no file could be made in memory");
  void* contents = mmap(nullptr, poison_file_bytes, PROT_WRITE, MAP_SHARED, file, 0);
  poison(contents, poison_file_bytes);
  munmap(contents, poison_file_bytes);
  return file;
}

/// A large block is made of private views of one file, so its pages cost nothing until written.
void map_poison(void* memory, std::size_t bytes) {
  if (bytes <= poison_file_bytes) {
    mprotect(memory, bytes, PROT_READ | PROT_WRITE);
    return poison(memory, bytes);
  }
  static const int file = make_poison_file();
  for (std::size_t done = 0; done < bytes; done += poison_file_bytes)
    if (mmap(static_cast<char*>(memory) + done, std::min(poison_file_bytes, bytes - done),
             PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file,
             0) == MAP_FAILED)
      crash("a block could not be mapped");
}

void quarantine(void* memory, std::size_t bytes) {
  static auto* const freed = new std::deque<std::pair<void*, std::size_t>>;
  freed->emplace_back(reserve(memory, bytes), bytes + margin);
  if (freed->size() <= quarantined_blocks) return;
  munmap(freed->front().first, freed->front().second);
  freed->pop_front();
}

}  // namespace

void* allocate(std::size_t bytes, cudaMemoryType type) {
  require(bytes > 0, cudaErrorInvalidValue, "the block is empty");
  if (type == cudaMemoryTypeDevice)
    require(bytes <= settings().memory && device_bytes() + bytes <= settings().memory,
            cudaErrorMemoryAllocation, "it is full");
  void* memory = bytes < std::size_t{1} << 37 ? reserve(nullptr, bytes) : MAP_FAILED;
  require(memory != MAP_FAILED, cudaErrorMemoryAllocation, "the host is full");
  map_poison(memory, bytes);
  if (type == cudaMemoryTypeDevice && !are_blocks_exposed) mprotect(memory, bytes, PROT_NONE);
  blocks()[memory] = {bytes, type, current_device()};
  return memory;
}

void adopt(void* variable, std::size_t bytes) {
  blocks()[variable] = {bytes, cudaMemoryTypeDevice, current_device(), /*is_variable=*/true};
}

bool release(void* memory) {
  const auto block = blocks().find(memory);
  if (block == blocks().end() || block->second.is_variable) return false;
  quarantine(memory, block->second.bytes);
  blocks().erase(block);
  return true;
}

std::span<std::byte> block_around(const void* address) {
  if (!block_of(address, 1)) return {};
  const auto& [start, block] = *--blocks().upper_bound(const_cast<void*>(address));
  return {static_cast<std::byte*>(start), block.bytes};
}

cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes = {};
  const Block* block = block_of(address, 1);
  attributes.type = block ? block->type : cudaMemoryTypeUnregistered;
  attributes.device = block ? block->device : cudaInvalidDeviceId;
  if (block) attributes.devicePointer = const_cast<void*>(address);
  if (attributes.type != cudaMemoryTypeDevice) attributes.hostPointer = const_cast<void*>(address);
  return attributes;
}

bool is_usable(const void* array, std::size_t bytes, std::size_t alignment) {
  const Block* block = block_of(array, bytes);
  return block && (block->type != cudaMemoryTypeDevice || block->device == current_device()) &&
         number_of(array) % alignment == 0;
}

bool overlap(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  return number_of(a) < number_of(b) + b_bytes && number_of(b) < number_of(a) + a_bytes;
}

void expose_device_memory(bool is_exposed) {
  are_blocks_exposed = is_exposed;
  for (const auto& [start, block] : blocks())
    if (block.type == cudaMemoryTypeDevice && !block.is_variable)
      mprotect(start, block.bytes, is_exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void poison(void* memory, std::size_t bytes) {
  if (bytes > 0) std::memset(memory, 0xff, bytes);
}

std::size_t device_bytes() {
  std::size_t total = 0;
  for (const auto& [start, block] : blocks())
    if (block.type == cudaMemoryTypeDevice && block.device == current_device() &&
        !block.is_variable)
      total += block.bytes;
  return total;
}

}  // namespace emulation
