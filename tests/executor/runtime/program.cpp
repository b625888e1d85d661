// Each file's device half lists what it has; its host half then pairs its own addresses with those.
#include "tests/executor/runtime/program.h"

#include <cxxabi.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "tests/cuda/emulation/machine.h"
#include "tests/cuda/emulation/runtime.h"

namespace executor {
namespace {

struct Program {
  std::map<std::string, Kernel> kernels;
  std::map<std::string, Variable> variables;
};

struct Registry {
  std::map<std::string, Program> programs;
  std::map<const void*, Kernel*> stubs;
  std::map<const void*, const Variable*> symbols, variables;
};

Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text && name[0] == '_' ? text.get() : name;
}

/// The handler is used once, so the access is then repeated and ends the program.
void explain_segmentation_faults() {
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* fault, void* /*context*/) {
    if (emulation::attributes_of(fault->si_addr).type == cudaMemoryTypeDevice)
      std::fputs("executor: the host touches device memory\n", stderr);
  };
  sigaction(SIGSEGV, &action, nullptr);
}

/// Runs `copy` on the part of a `__device__` or `__constant__` variable that starts at `offset`.
template <class Copy>
cudaError_t with_symbol(const void* symbol, std::size_t bytes, std::size_t offset, Copy copy) {
  const Variable* variable = nullptr;
  const cudaError_t status = emulation::runtime_call("a call with a symbol", [&] {
    emulation::require(registry().symbols.contains(symbol), cudaErrorInvalidSymbol,
                       "it is no device variable");
    variable = registry().symbols.at(symbol);
    emulation::require(offset <= variable->bytes && bytes <= variable->bytes - offset,
                       cudaErrorInvalidValue, "the copy runs past the variable");
  });
  return status == cudaSuccess ? copy(variable->begin + offset) : status;
}

}  // namespace

Kernel& kernel_for(const void* stub) {
  const auto found = registry().stubs.find(stub);
  emulation::require(found != registry().stubs.end(), cudaErrorInvalidDeviceFunction,
                     "it is no kernel of the device half");
  return *found->second;
}

const Variable* variable_around(const void* address) {
  auto after = registry().variables.upper_bound(address);
  if (after == registry().variables.begin()) return nullptr;
  const Variable* variable = (--after)->second;
  return address < variable->begin + variable->bytes ? variable : nullptr;
}

extern "C" {

Program* executor_add_program(const char* key) {
  emulation::Settings& settings = emulation::settings();
  settings.memory = std::size_t{1} << 30;
  settings.permits_default_stream = true;
  explain_segmentation_faults();
  return &registry().programs[key];
}

void executor_add_variable(Program* program, const char* name, std::byte* begin, std::size_t bytes,
                           Space space) {
  registry().variables[begin] =
      &(program->variables[name] = {demangled(name), begin, bytes, space});
}

Kernel* executor_add_kernel(Program* program, const char* name, void (*entry)(void* const*),
                            std::size_t max_threads) {
  return &(program->kernels[name] = {demangled(name), entry, max_threads});
}

void executor_add_parameter(Kernel* kernel, std::size_t bytes) {
  kernel->parameter_bytes.push_back(bytes);
}

void executor_add_shared(Kernel* kernel, const void* variable) {
  kernel->shared.push_back(registry().variables.at(variable));
  kernel->static_shared_bytes += kernel->shared.back()->bytes;
  if (kernel->static_shared_bytes > default_shared_limit)
    emulation::crash((kernel->name + " has more than 48 KB of static shared memory").c_str());
  kernel->max_dynamic_shared_bytes = default_shared_limit - kernel->static_shared_bytes;
}

// What Clang's host code calls, less the parameters that come last and say nothing new.
// NOLINTBEGIN(readability-identifier-naming)

struct FatBinary {
  int magic, version;
  const char* key;
};

Program* __cudaRegisterFatBinary(const FatBinary* binary) {
  return &registry().programs.at(binary->key);
}

void __cudaRegisterFatBinaryEnd(Program* /*program*/) {}

void __cudaUnregisterFatBinary(Program* /*program*/) {}

int __cudaRegisterFunction(Program* program, const void* stub, const char* name) {
  if (program->kernels.contains(name)) registry().stubs[stub] = &program->kernels.at(name);
  return 0;
}

void __cudaRegisterVar(Program* program, const void* symbol, const char* name) {
  if (!program->variables.contains(name)) return;
  const Variable& variable = program->variables.at(name);
  registry().symbols[symbol] = &variable;
  emulation::adopt(variable.begin, variable.bytes);
}

// NOLINTEND(readability-identifier-naming)
}  // extern "C"
}  // namespace executor

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return executor::with_symbol(symbol, 0, 0, [&](void* variable) {
    *address = variable;
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                               std::size_t offset, cudaMemcpyKind kind) {
  return executor::with_symbol(symbol, bytes, offset,
                               [&](void* to) { return cudaMemcpy(to, from, bytes, kind); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes,
                                 std::size_t offset, cudaMemcpyKind kind) {
  return executor::with_symbol(symbol, bytes, offset,
                               [&](void* from) { return cudaMemcpy(to, from, bytes, kind); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                    std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return executor::with_symbol(symbol, bytes, offset, [&](void* to) {
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
  });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes,
                                      std::size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return executor::with_symbol(symbol, bytes, offset, [&](void* from) {
    return cudaMemcpyAsync(to, from, bytes, kind, stream);
  });
}
