#include "transpiler/driver/transpile.h"

#include "transpiler/driver/nested_derivatives.h"
#include "transpiler/driver/pipeline.h"
#include "transpiler/driver/sides.h"
#include "transpiler/emit/emit.h"
#include "transpiler/frontend/requests.h"

namespace adjoin {

std::optional<Transpiled> transpile(const ParseOptions& input, const std::string& include_path,
                                    const PassOptions& passes) {
  OutputFile output(include_path);
  const PassRunner run(passes);
  Sides sides;
  const auto read = [&](Side side) {
    ParseOptions options = input;
    options.side = side;
    NestedDerivatives nested(run);
    return for_each_request(options, [&](const Request& request) {
      if (side == Side::Device ? !sides.wants_from_device(request)
                               : !sides.wants_from_host(request))
        return;
      nested.complete(request);
      Program program = differentiate(request, run, Purpose::Output);
      output.add(request, program);
    });
  };
  ParseResult parsed = read(Side::Device);
  if (parsed.ok && sides.needs_host()) {
    const ParseResult on_host = read(Side::Host);
    parsed.ok = on_host.ok;
    for (const std::string& file : on_host.dependencies)
      if (!llvm::is_contained(parsed.dependencies, file)) parsed.dependencies.push_back(file);
  }
  if (!parsed.ok) return std::nullopt;
  return Transpiled{output.finish(), parsed.dependencies};
}

}  // namespace adjoin
