// What a kernel asks of the machine: printing, trapping, the heap, fences and the time.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "tests/cuda/emulation/machine.h"
#include "tests/executor/runtime/accesses.h"
#include "tests/executor/runtime/grid.h"

namespace executor {
namespace {

/// The arguments of `printf`, each aligned to its size.
class Arguments {
 public:
  explicit Arguments(const std::byte* buffer) : buffer_(buffer) {}

  template <class Value>
  Value take() {
    Value value;
    offset_ = (offset_ + sizeof value - 1) / sizeof value * sizeof value;
    std::memcpy(&value, buffer_ + offset_, sizeof value);
    offset_ += sizeof value;
    ++taken_;
    return value;
  }
  int taken() const { return taken_; }

 private:
  const std::byte* buffer_;
  std::size_t offset_ = 0;
  int taken_ = 0;
};

void print_field(std::string field, Arguments& arguments) {
  for (std::size_t star; (star = field.find('*')) != std::string::npos;)
    field.replace(star, 1, std::to_string(arguments.take<int>()));
  const auto is_one_of = [&](std::string_view kinds) {
    return kinds.find(field.back()) != kinds.npos;
  };
  if (is_one_of("%"))
    std::putchar('%');
  else if (is_one_of("aAeEfFgG"))
    std::printf(field.c_str(), arguments.take<double>());
  else if (is_one_of("sp"))
    std::printf(field.c_str(), arguments.take<const void*>());
  else if (field.find_first_of("lzjt") != std::string::npos)
    std::printf(field.c_str(), arguments.take<long long>());
  else
    std::printf(field.c_str(), arguments.take<int>());
}

}  // namespace

extern "C" {

int executor_vprintf(const char* format, const std::byte* buffer, const Site* site) {
  Arguments arguments(buffer);
  for (; *format; ++format) {
    if (*format != '%') {
      std::putchar(*format);
      continue;
    }
    const char* last = std::strpbrk(format + 1, "%aAcdeEfFgGiopsuxX");
    if (!last) fail_at(site, "printf's format ends inside a field");
    print_field({format, last + 1}, arguments);
    format = last;
  }
  return arguments.taken();
}

void executor_trap(const Site* site) {
  std::fprintf(stderr, "%s: %s traps\n", site->where,
               describe_thread(current_thread(), current_block()).c_str());
  trap(cudaErrorLaunchFailure);
}

void executor_assertfail(const char* condition, const char* file, unsigned line,
                         const char* function, std::size_t /*character_bytes*/,
                         const Site* /*site*/) {
  std::fprintf(stderr, "%s:%u: %s: %s: Assertion `%s` failed.\n", file, line, function,
               describe_thread(current_thread(), current_block()).c_str(), condition);
  trap(cudaErrorAssert);
}

void* executor_malloc(std::size_t bytes, const Site* /*site*/) {
  try {
    return emulation::allocate(bytes, cudaMemoryTypeDevice);
  } catch (const emulation::Refusal&) {
    return nullptr;
  }
}

void executor_free(void* memory, const Site* site) {
  if (memory && !emulation::release(memory)) fail_at(site, "memory is freed that is no block");
  forget_checked_arrays();
}

// A fence orders nothing that the check for races counts, and fibers need none.
void executor_membar_cta(const Site* /*site*/) {}
void executor_membar_gl(const Site* /*site*/) {}
void executor_membar_sys(const Site* /*site*/) {}

std::uint32_t executor_read_dynamic_smem_size() { return current_launch().dynamic_shared_bytes; }

std::uint64_t executor_read_clock64() {
  static std::uint64_t readings = 0;
  return ++readings;
}

std::uint32_t executor_read_clock() { return executor_read_clock64(); }

}  // extern "C"
}  // namespace executor
