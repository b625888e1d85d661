#pragma once

#include <optional>

#include "transpiler/frontend/type_lowering.h"
#include "transpiler/ir/surroundings.h"

namespace adjoin {

/// The template arguments of `instance`, without their brackets.
std::string spell_arguments(const clang::FunctionDecl& instance, const TypeLowering& types);

/// The text with which the template that `derivative` comes from reaches that instance. Nothing, if
/// it comes from no template.
std::optional<TemplateInstance> spell_template(const clang::FunctionDecl& derivative,
                                               const TypeLowering& types);

}  // namespace adjoin
