#include "transpiler/driver/transpile.h"

#include "transpiler/driver/nested_derivatives.h"
#include "transpiler/driver/output_files.h"
#include "transpiler/driver/pipeline.h"
#include "transpiler/driver/sides.h"
#include "transpiler/emit/emit.h"
#include "transpiler/frontend/requests.h"

namespace adjoin {

std::optional<Transpiled> transpile(const Inputs& inputs, const Options& options) {
  OutputFile output(options.input,
                    [&](const std::string& file) { return include_path(file, options.output); });
  const PassRunner run(options.passes);
  Sides sides;
  std::vector<std::string> dependencies;
  const auto read = [&](Side side) {
    ParseOptions input = inputs.input;
    input.side = side;
    NestedDerivatives nested(run);
    const auto derive = [&](const Request& request, const Surroundings& surroundings) {
      if (side == Side::Device ? !sides.wants_from_device(request)
                               : !sides.wants_from_host(request))
        return;
      nested.complete(request);
      Program program = differentiate_for_printing(request, run);
      output.add(request, surroundings, program);
    };
    const auto files = for_each_request(input, inputs.others, derive);
    if (!files) return false;
    for (const std::string& file : *files)
      if (!llvm::is_contained(dependencies, file)) dependencies.push_back(file);
    return true;
  };
  if (!read(Side::Device) || (sides.needs_host() && !read(Side::Host))) return std::nullopt;
  return Transpiled{output.finish(), dependencies};
}

}  // namespace adjoin
