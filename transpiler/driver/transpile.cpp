#include "transpiler/driver/transpile.h"

#include "transpiler/driver/nested_derivatives.h"
#include "transpiler/driver/pipeline.h"
#include "transpiler/emit/emit.h"
#include "transpiler/frontend/requests.h"

namespace adjoin {

std::optional<Transpiled> transpile(const ParseOptions& input, const std::string& include_path,
                                    const PassOptions& passes) {
  OutputFile output(include_path);
  const PassRunner run(passes);
  NestedDerivatives nested(run);
  const ParseResult parsed = for_each_request(input, [&](const Request& request) {
    nested.complete(request);
    Program program = differentiate(request, run, Purpose::Output);
    output.add(request, program);
  });
  if (!parsed.ok) return std::nullopt;
  return Transpiled{output.finish(), parsed.dependencies};
}

}  // namespace adjoin
