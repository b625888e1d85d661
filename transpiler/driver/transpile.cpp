#include "transpiler/driver/transpile.h"

#include <llvm/Support/Path.h>

#include "transpiler/driver/nested_derivatives.h"
#include "transpiler/driver/output_files.h"
#include "transpiler/driver/pipeline.h"
#include "transpiler/driver/sides.h"
#include "transpiler/emit/emit.h"
#include "transpiler/frontend/requests.h"
#include "transpiler/frontend/source_places.h"
#include "transpiler/review/report.h"

namespace adjoin {

std::optional<Transpiled> transpile(const Inputs& inputs, const Options& options) {
  Report report;
  const Locator locate = [&](const Location& at) { return place_of(at, report.sources); };
  const bool reviews = options.explain || !options.report.empty();
  const bool traces = options.line_directives || !options.report.empty();
  Tracer tracer(traces ? locate : nullptr);
  const std::string& place = options.placed_at.empty() ? options.output : options.placed_at;
  OutputFile output(
      options.input, [&](const std::string& file) { return include_path(file, place); }, tracer);
  const PassRunner run(options.passes);
  Sides sides;
  Transpiled result;
  const auto read = [&](Side side) {
    ParseOptions input = inputs.input;
    input.side = side;
    NestedDerivatives nested(run);
    const auto derive = [&](const Request& request, const Surroundings& surroundings) {
      if (side == Side::Device ? !sides.wants_from_device(request)
                               : !sides.wants_from_host(request))
        return;
      nested.complete(request);
      std::optional<Findings> findings;
      if (reviews) findings.emplace(request, locate);
      Program program = differentiate_for_printing(
          request, PassRunner(options.passes, findings ? &*findings : nullptr));
      const std::vector<Remark> caches = output.add(request, surroundings, program);
      if (!findings) return;
      for (const Remark& cache : caches)
        findings->add(Finding::Kind::Cache, cache.location, cache.message);
      report.derivatives.push_back(std::move(*findings));
    };
    const auto files = for_each_request(input, inputs.others, derive);
    if (!files) return false;
    for (const std::string& file : *files)
      if (!llvm::is_contained(result.dependencies, file)) result.dependencies.push_back(file);
    return true;
  };
  if (!read(Side::Device) || (sides.needs_host() && !read(Side::Host))) return std::nullopt;

  result.source = report.generated = output.finish();
  if (traces) report.lines = tracer.trace(report.generated);
  report.title = llvm::sys::path::filename(options.input);
  if (options.line_directives)
    result.source = with_line_directives(report.generated, report.lines, place);
  if (!options.report.empty()) result.report = to_html(report);
  for (const Findings& findings : report.derivatives)
    if (options.explain) result.explanation += explanation(findings);
  return result;
}

}  // namespace adjoin
