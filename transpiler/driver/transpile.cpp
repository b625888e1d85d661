#include "transpiler/driver/transpile.h"

#include "transpiler/driver/pipeline.h"
#include "transpiler/emit/emit.h"
#include "transpiler/frontend/requests.h"

namespace adjoin {

std::optional<Transpiled> transpile(const ParseOptions& input, const std::string& include_path,
                                    const PassOptions& passes) {
  OutputFile output(include_path);
  const PassRunner run(passes);
  const ParseResult parsed =
      for_each_request(input, [&](const Request& request, const IsMacro& is_macro) {
        Program program = differentiate(request, run);
        output.add(request, program, is_macro);
      });
  if (!parsed.ok) return std::nullopt;
  return Transpiled{output.finish(), parsed.dependencies};
}

}  // namespace adjoin
