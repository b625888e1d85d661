#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transpiler/ir/type.h"

namespace adjoin {

/// A declaration that the output repeats from another source, if its code mentions `name`.
struct BorrowedDeclaration {
  std::string name;
  std::vector<std::string> namespaces;
  const Type* type = nullptr;  // Of a constant that is copied.
  std::string text;            // That constant's initialiser, or else the whole declaration.
};

/// One instance of a derivative that is declared as a template. C++ allows no specialisation after
/// a use, so each instance is a function of its own, and the template chooses among them.
struct TemplateInstance {
  std::string template_head;  // The template's definition, up to its body.
  std::string arguments;      // How that passes its parameters on.
  std::string condition;      // On the template's parameters: that they are this instance's.
  std::string instantiation;  // Makes it available to other sources. May be empty.
};

/// What the output needs besides the body of a derivative.
struct Surroundings {
  std::vector<std::string> system_headers;
  std::vector<std::string> header_paths;
  std::vector<BorrowedDeclaration> declarations;  // Each may mention those before it.
  /// If set, the request's `head` lacks a name.
  std::optional<TemplateInstance> instance;
};

}  // namespace adjoin
