#include "tests/executor/runtime/accesses.h"

#include <optional>
#include <sstream>
#include <vector>

#include "tests/cuda/emulation/machine.h"
#include "tests/executor/runtime/grid.h"
#include "tests/executor/runtime/races.h"

namespace executor {
namespace {

/// The sites that remember an array.
std::vector<Site*>& used_sites() {
  static auto* const sites = new std::vector<Site*>;
  return *sites;
}

std::optional<Variable> array_around(const std::byte* address) {
  if (const Variable* variable = variable_around(address)) return *variable;
  if (const Variable shared = dynamic_shared();
      address >= shared.begin && address < shared.begin + shared.bytes)
    return shared;
  const std::span block = emulation::block_around(address);
  if (block.empty()) return std::nullopt;
  return Variable{"an allocation", block.data(), block.size(), Space::global};
}

std::string describe_place(const std::byte* address, const Variable& array) {
  return "offset " + std::to_string(address - array.begin) + " of " + array.name + " (" +
         std::to_string(array.bytes) + " bytes)";
}

[[noreturn]] void report_stray(const Site* site, const std::byte* address, std::size_t bytes) {
  std::ostringstream problem;
  problem << "invalid " << noun_for(site->action) << " of " << bytes << " bytes at ";
  const Variable shared = dynamic_shared();
  constexpr std::ptrdiff_t reach = 4096;
  for (std::ptrdiff_t distance = 0; distance < reach; ++distance)
    for (const std::byte* near : {address - distance, address + distance})
      if (const auto array = near == shared.begin ? shared : array_around(near))
        fail_at(site, problem.str() + describe_place(address, *array) + ", which is out of bounds");
  problem << address << ", which is host memory, freed or far out of bounds";
  fail_at(site, problem.str());
}

void require_permitted(const Site* site, const Variable& array) {
  const Action action = site->action;
  if (array.space == Space::constant && (action == Action::store || action == Action::atomic))
    fail_at(site, "a write to constant memory, " + array.name);
  if (array.space == Space::shared && action == Action::cached_load)
    fail_at(site, "__ldg of shared memory, " + array.name);
}

void remember_array(Site* site, const std::byte* address, std::size_t bytes) {
  const std::optional<Variable> array = array_around(address);
  if (!array || bytes > static_cast<std::size_t>(array->begin + array->bytes - address))
    report_stray(site, address, bytes);
  require_permitted(site, *array);

  if (site->end == 0) used_sites().push_back(site);
  site->begin = reinterpret_cast<std::uintptr_t>(array->begin);
  site->end = site->begin + array->bytes;
  site->space = array->space;
  const bool needs_no_more = !are_races_checked() || array->space == Space::constant;
  site->free_places = needs_no_more && site->begin % site->alignment == 0
                          ? (array->bytes - bytes) / site->alignment + 1
                          : 0;
}

void check_access(Site* site, const std::byte* address, std::size_t bytes,
                  const std::byte* stored) {
  if (bytes == 0) return;
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  if (number & (site->alignment - 1))
    fail_at(site, "misaligned " + noun_for(site->action) + ": it needs a multiple of " +
                      std::to_string(site->alignment));
  if (number < site->begin || number >= site->end || bytes > site->end - number) {
    if (is_on_own_stack(address)) {
      if (site->action == Action::load || site->action == Action::store) return;
      fail_at(site, noun_for(site->action) + " on local memory");
    }
    remember_array(site, address, bytes);
  }
  if (site->space == Space::constant || !are_races_checked()) return;
  if (const auto race = record_access(*site, address, bytes, stored))
    fail("race on " + std::string(site->space == Space::shared ? "shared" : "global") +
         " memory, at " + describe_place(address, *array_around(address)) + *race);
}

bool is_in(const std::byte* address, Space space) {
  const std::optional<Variable> array = array_around(address);
  return array && array->space == space;
}

}  // namespace

void forget_checked_arrays() {
  for (Site* site : used_sites()) site->begin = site->end = site->free_places = 0;
  used_sites().clear();
}

extern "C" {

void executor_access(Site* site, const std::byte* address, std::size_t bytes) {
  check_access(site, address, bytes, nullptr);
}

void executor_store(Site* site, const std::byte* address, std::size_t bytes,
                    const std::byte* stored) {
  check_access(site, address, bytes, stored);
}

void executor_fill(Site* site, const std::byte* address, std::size_t bytes, std::uint64_t value) {
  check_access(site, address, bytes, std::vector(bytes, static_cast<std::byte>(value)).data());
}

void executor_leave_local_variable(const Site* site, std::ptrdiff_t offset, std::size_t bytes) {
  fail_at(site, "invalid " + noun_for(site->action) + " at offset " + std::to_string(offset) +
                    " of a local variable (" + std::to_string(bytes) +
                    " bytes), which is out of bounds");
}

bool executor_isspacep_local(const std::byte* address, const Site* /*site*/) {
  return is_on_own_stack(address);
}

bool executor_isspacep_shared(const std::byte* address, const Site* /*site*/) {
  return is_in(address, Space::shared);
}

bool executor_isspacep_const(const std::byte* address, const Site* /*site*/) {
  return is_in(address, Space::constant);
}

/// As on a GPU, whatever is in no other space counts as global.
bool executor_isspacep_global(const std::byte* address, const Site* /*site*/) {
  return !is_on_own_stack(address) && !is_in(address, Space::shared) &&
         !is_in(address, Space::constant);
}

}  // extern "C"
}  // namespace executor
