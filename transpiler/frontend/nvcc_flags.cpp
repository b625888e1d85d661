#include "transpiler/frontend/nvcc_flags.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <filesystem>
#include <utility>

namespace adjoin {
namespace {

enum class Action {
  Switch,         // Takes no value, and becomes `clang`, if there is one.
  Drop,           // Takes a value that means nothing to a parser.
  Prefix,         // Its value goes after `clang`.
  PrefixEach,     // Each item of its comma-separated value goes after `clang`.
  Architectures,  // Its value names architectures.
  HostFlags,      // Its value holds flags for the host compiler.
  OptionsFile,    // Its value names files with more flags.
  Relocatable,
  DefaultStream,
};

struct NvccOption {
  llvm::StringLiteral spellings;  // Separated by spaces.
  Action action;
  llvm::StringLiteral clang = "";
};

constexpr llvm::StringLiteral relocatable = "-fgpu-rdc -D__CUDACC_RDC__";

// From `nvcc --help`. Options that Clang spells and reads in the same way are not listed.
constexpr NvccOption nvcc_options[] = {
    {"-D --define-macro", Action::PrefixEach, "-D"},
    {"-U --undefine-macro", Action::PrefixEach, "-U"},
    {"-I --include-path", Action::PrefixEach, "-I"},
    {"-isystem --system-include", Action::PrefixEach, "-isystem"},
    {"-include --pre-include", Action::PrefixEach, "--include="},
    {"-std --std", Action::Prefix, "-std="},
    {"--optimize", Action::Prefix, "-O"},
    {"-ftemplate-depth --ftemplate-depth", Action::Prefix, "-ftemplate-depth="},
    {"-arch --gpu-architecture -gencode --generate-code", Action::Architectures},
    {"-Xcompiler --compiler-options", Action::HostFlags},
    {"-optf --options-file", Action::OptionsFile},
    {"-rdc --relocatable-device-code", Action::Relocatable},
    {"-default-stream --default-stream", Action::DefaultStream},
    {"-dc --device-c", Action::Switch, relocatable},
    {"-noeh --no-exceptions", Action::Switch},
    {"-expt-relaxed-constexpr --expt-relaxed-constexpr", Action::Switch,
     "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda",
     Action::Switch, "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"-G --device-debug", Action::Switch, "-D__CUDACC_DEBUG__"},
    {"-cuda --cuda -cubin --cubin -fatbin --fatbin -ptx --ptx -optix-ir --optix-ir -ltoir --ltoir "
     "--generate-dependencies --generate-nonsystem-dependencies --generate-dependency-targets "
     "--generate-dependencies-with-compile --generate-nonsystem-dependencies-with-compile "
     "-dw --device-w -dlink --device-link -link --link -lib --lib -run --run -objtemp "
     "--objdir-as-tempdir -allow-unsupported-compiler --allow-unsupported-compiler -use-local-env "
     "--use-local-env -pg --profile --debug -lineinfo --generate-line-info -dlto --dlink-time-opt "
     "-lto --lto -gen-opt-lto --gen-opt-lto -nohdinitlist --no-host-device-initializer-list "
     "-nohdmoveforward --no-host-device-move-forward --m64 -forward-unknown-to-host-compiler "
     "--forward-unknown-to-host-compiler -forward-unknown-to-host-linker "
     "--forward-unknown-to-host-linker -forward-unknown-opts --forward-unknown-opts -noprof "
     "--dont-use-profile -dryrun --dryrun -v --verbose --fdevice-syntax-only -keep --keep -clean "
     "--clean-targets --no-align-double -nodlink --no-device-link -use_fast_math --use_fast_math "
     "-extra-device-vectorization --extra-device-vectorization --disable-warnings "
     "-keep-device-functions --keep-device-functions -src-in-ptx --source-in-ptx -restrict "
     "--restrict --Wreorder --Wdefault-stream-launch --Wmissing-launch-bounds "
     "--Wext-lambda-captures-this --Wno-deprecated-declarations --Wno-deprecated-gpu-targets "
     "-res-usage --resource-usage -ewp --extensible-whole-program -no-compress --no-compress "
     "-astoolspatch --compile-as-tools-patch -err-no --display-error-number -no-err-no "
     "--no-display-error-number -aug-hls --augment-host-linker-script --relocatable-link "
     "-reloc-ptx --relocatable-ptx -jobserver --jobserver",
     Action::Switch},
    {"-x --x --output-file --dependency-output --dependency-target-name --library --library-path "
     "-odir --output-directory -ccbin --compiler-bindir -arbin --archiver-binary -cudart --cudart "
     "-cudadevrt --cudadevrt -ldir --libdevice-directory -target-dir --target-directory -opt-info "
     "--optimization-info -Ofc --Ofast-compile -dopt --dopt -ftemplate-backtrace-limit "
     "--ftemplate-backtrace-limit -m --machine -Xlinker --linker-options -Xarchive "
     "--archive-options -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xfatbin -Xcicc "
     "-static-global-template-stub --static-global-template-stub "
     "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility -t --threads "
     "-split-compile --split-compile -split-compile-extended --split-compile-extended "
     "-fdevice-time-trace --fdevice-time-trace -keep-dir --keep-dir -time --time -run-args "
     "--run-args -idp --input-drive-prefix -ddp --dependency-drive-prefix -dp --drive-prefix -code "
     "--gpu-code -e --entries -maxrregcount --maxrregcount -ftz --ftz -prec-div --prec-div "
     "-prec-sqrt --prec-sqrt -fmad --fmad --Werror -diag-error --diag-error -diag-suppress "
     "--diag-suppress -diag-warn --diag-warn -hls --host-linker-script -brief-diag "
     "--brief-diagnostics -jtd --jump-table-density -device-stack-protector "
     "--device-stack-protector -compress-mode --compress-mode --frandom-seed -sanitize --sanitize",
     Action::Drop},
};

const NvccOption* find_option(llvm::StringRef name) {
  const auto* found = llvm::find_if(nvcc_options, [&](const NvccOption& option) {
    return llvm::is_contained(llvm::split(option.spellings, ' '), name);
  });
  return found == std::end(nvcc_options) ? nullptr : found;
}

/// Splits at commas, except those in double quotes or after a backslash.
std::vector<std::string> list_items(llvm::StringRef list) {
  std::vector<std::string> items(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '"') is_quoted = !is_quoted;
    if (list.substr(i).starts_with("\\,"))
      items.back() += list[++i];
    else if (list[i] == ',' && !is_quoted)
      items.emplace_back();
    else
      items.back() += list[i];
  }
  std::erase(items, "");
  return items;
}

std::vector<std::string> shell_words(llvm::StringRef text) {
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

class Translator {
 public:
  explicit Translator(std::string directory) : directory_(std::move(directory)) {}

  llvm::Error translate(const std::vector<std::string>& flags) {
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const llvm::StringRef word = flags[i];
      auto [name, value] = word.split('=');
      const NvccOption* option = find_option(name);
      if (!option && (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I"))) {
        option = find_option(word.take_front(2));
        value = word.drop_front(2);
      } else if (option && option->action != Action::Switch && name == word) {
        if (++i == flags.size())
          return llvm::createStringError("the flag '" + word + "' needs a value");
        value = flags[i];
      }
      if (!option)
        result.push_back(word.str());
      else if (llvm::Error error = apply(*option, value))
        return error;
    }
    return llvm::Error::success();
  }

  std::vector<std::string> result;

 private:
  llvm::Error apply(const NvccOption& option, llvm::StringRef value) {
    switch (option.action) {
      case Action::Drop:
        break;
      case Action::Switch:
        llvm::append_range(result, shell_words(option.clang));
        break;
      case Action::Prefix:
        result.push_back((option.clang + value).str());
        break;
      case Action::PrefixEach:
        for (const std::string& item : list_items(value))
          result.push_back(option.clang.str() + item);
        break;
      case Action::Architectures:
        // In `arch=compute_80,code=sm_86` it is the first that sets __CUDA_ARCH__.
        for (llvm::StringRef item : llvm::split(value.trim('"'), ','))
          if (item.consume_front("arch=") || item == value)
            result.push_back("--cuda-gpu-arch=" + item.str());
        break;
      case Action::HostFlags:
        for (const std::string& item : list_items(value))
          llvm::append_range(result, shell_words(item));
        break;
      case Action::OptionsFile:
        for (const std::string& file : list_items(value))
          if (llvm::Error error = read_options_file(file)) return error;
        break;
      case Action::Relocatable:
        if (value == "true") llvm::append_range(result, shell_words(relocatable));
        break;
      case Action::DefaultStream:
        if (value == "per-thread") result.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
        break;
    }
    return llvm::Error::success();
  }

  llvm::Error read_options_file(const std::string& name) {
    constexpr int deepest = 16;
    if (depth_ == deepest)
      return llvm::createStringError("the options file '" + name + "' includes itself");
    const auto file = llvm::MemoryBuffer::getFile((directory_ / name).string());
    if (!file) {
      return llvm::createStringError("cannot read the options file '" + name +
                                     "': " + file.getError().message());
    }
    ++depth_;
    llvm::Error error = translate(shell_words((*file)->getBuffer()));
    --depth_;
    return error;
  }

  std::filesystem::path directory_;
  int depth_ = 0;
};

}  // namespace

bool is_nvcc(llvm::StringRef compiler) { return llvm::sys::path::stem(compiler) == "nvcc"; }

llvm::Expected<std::vector<std::string>> translate_nvcc_flags(const std::vector<std::string>& flags,
                                                              const std::string& directory) {
  Translator translator(directory);
  if (llvm::Error error = translator.translate(flags)) return error;
  return std::move(translator.result);
}

}  // namespace adjoin
