#pragma once

#include "transpiler/emit/tracer.h"
#include "transpiler/review/findings.h"

namespace adjoin {

struct Report {
  std::string title;
  std::map<std::string, std::string> sources;  // The text of each file that has a place in it.
  std::string generated;
  std::vector<TracedLine> lines;  // Of that.
  std::vector<Findings> derivatives;
};

/// A page that needs no other file.
std::string to_html(const Report& report);

}  // namespace adjoin
