#include "transpiler/frontend/cuda_flags.h"

#include <clang/Basic/OffloadArch.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "transpiler/frontend/nvcc_flags.h"
#include "transpiler/frontend/nvcc_macros.h"

namespace adjoin {
namespace {

namespace fs = std::filesystem;
using Flags = std::vector<std::string>;

/// The value of the last `-x`, as either compiler spells it.
llvm::StringRef named_language(const Flags& flags) {
  llvm::StringRef language;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    llvm::StringRef word = flags[i];
    if ((word == "-x" || word == "--x") && i + 1 < flags.size())
      language = flags[++i];
    else if (word.consume_front("--x=") || word.consume_front("-x=") || word.consume_front("-x"))
      language = word;
  }
  return language;
}

/// Removes the flags that start with `prefix`, and returns what follows it in each.
Flags take_values(Flags& flags, llvm::StringRef prefix) {
  Flags values;
  std::erase_if(flags, [&](llvm::StringRef flag) {
    if (!flag.consume_front(prefix)) return false;
    values.push_back(flag.str());
    return true;
  });
  return values;
}

/// The folder at or below `root` that holds `include/cuda_runtime.h`. Conda keeps it per target.
std::optional<fs::path> toolkit_at(const fs::path& root) {
  for (const char* below : {"", "targets/x86_64-linux", "targets/sbsa-linux"}) {
    std::error_code error;
    if (fs::exists(root / below / "include/cuda_runtime.h", error))
      return fs::canonical(root / below, error);
  }
  return std::nullopt;
}

std::optional<fs::path> toolkit_of_compiler(const std::string& nvcc, const fs::path& directory) {
  const auto found = llvm::sys::findProgramByName(nvcc);
  if (!found) return std::nullopt;
  std::error_code error;
  const fs::path program = fs::canonical(directory / *found, error);
  return error ? std::nullopt : toolkit_at(program.parent_path().parent_path());
}

llvm::Expected<fs::path> find_toolkit(const ParseOptions& options, const Flags& named) {
  const fs::path directory = options.working_directory;
  if (!named.empty()) {
    if (const auto toolkit = toolkit_at(directory / named.back())) return *toolkit;
    return llvm::createStringError("--cuda-path=" + named.back() +
                                   " is not a CUDA toolkit: it has no include/cuda_runtime.h");
  }
  if (is_nvcc(options.compiler))
    if (const auto toolkit = toolkit_of_compiler(options.compiler, directory)) return *toolkit;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"})
    if (const auto root = llvm::sys::Process::GetEnv(variable); root && !root->empty())
      if (const auto toolkit = toolkit_at(*root)) return *toolkit;
  if (const auto toolkit = toolkit_of_compiler("nvcc", fs::current_path())) return *toolkit;
  if (const auto toolkit = toolkit_at("/usr/local/cuda")) return *toolkit;
  return llvm::createStringError(
      "cannot find the CUDA toolkit, whose headers '" + options.input +
      "' needs; put nvcc on the PATH, set CUDA_HOME, or pass --cuda-path=DIRECTORY after '--'");
}

/// The highest architecture that is named, or the nearest below it that Clang knows.
std::string parsed_architecture(const Flags& lists) {
  const auto is_known = [](const std::string& name) {
    return clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(name));
  };
  std::pair<unsigned, llvm::StringRef> highest;  // sm_90a is {90, "a"}.
  for (const std::string& list : lists) {
    for (llvm::StringRef name : llvm::split(list, ',')) {
      unsigned number = 0;
      name = name.split('_').second;
      if (!name.consumeInteger(10, number)) highest = std::max(highest, {number, name});
    }
  }
  constexpr unsigned beyond_any = 1000;
  for (unsigned number = std::min(highest.first, beyond_any); number > 0; --number) {
    const std::string name = "sm_" + std::to_string(number);
    if (is_known(name + highest.second.str())) return name + highest.second.str();
    if (is_known(name)) return name;
  }
  return "sm_80";
}

/// nvcc shows the host compiler's macros to both sides, but Clang refuses OpenMP on the device.
void hide_openmp(Flags& flags) {
  const Flags variants = take_values(flags, "-fopenmp");
  if (llvm::any_of(variants, [](llvm::StringRef rest) { return !rest.starts_with("-"); }))
    flags.emplace_back("-D_OPENMP=201511");
}

}  // namespace

bool is_cuda(const ParseOptions& options) {
  const llvm::StringRef language = named_language(options.flags);
  if (!language.empty() && language != "none") return language == "cu" || language == "cuda";
  const fs::path extension = fs::path(options.input).extension();
  return extension == ".cu" || extension == ".cuh";
}

bool is_for_nvcc(const ParseOptions& options) {
  if (is_nvcc(options.compiler)) return true;
  return named_language(options.flags) != "cuda" &&
         llvm::none_of(options.flags, [](llvm::StringRef flag) {
           return flag.starts_with("--cuda-gpu-arch=") || flag.starts_with("--offload-arch=");
         });
}

llvm::Expected<Flags> flags_with_toolkit(const ParseOptions& options) {
  auto flags = is_for_nvcc(options) ? translate_nvcc_flags(options.flags, options.working_directory)
                                    : options.flags;
  if (!flags) return flags;
  auto toolkit = find_toolkit(options, take_values(*flags, "--cuda-path="));
  if (!toolkit) return toolkit.takeError();
  take_values(*flags, "-x");  // The language has been given already.
  Flags architectures = take_values(*flags, "--cuda-gpu-arch=");
  llvm::append_range(architectures, take_values(*flags, "--offload-arch="));

  // Since CUDA 13, Thrust, CUB and libcu++ have a folder of their own, which nvcc searches.
  flags->push_back("-isystem" + (*toolkit / "include/cccl").string());
  // Clang would prefer another toolkit's headers in /usr/include. That folder must itself stay
  // last, for the standard library's #include_next.
  if (*toolkit != "/usr") flags->push_back("-isystem" + (*toolkit / "include").string());
  if (!is_cuda(options)) return flags;

  if (is_for_nvcc(options)) llvm::append_range(*flags, nvcc_macro_flags);
  if (options.side == Side::Device) hide_openmp(*flags);
  llvm::append_values(*flags, "--cuda-path=" + toolkit->string(), "-nocudalib",
                      "--no-cuda-version-check",
                      "--cuda-gpu-arch=" + parsed_architecture(architectures),
                      options.side == Side::Device ? "--cuda-device-only" : "--cuda-host-only");
  // Without a version, the device side looks for the launch function of CUDA 9.1 and older.
  llvm::append_values(*flags, "-Xclang", "-target-sdk-version=12.9");
  return flags;
}

}  // namespace adjoin
