#pragma once

#include "transpiler/ir/ir.h"

namespace adjoin {

/// What the declared derivative does with one parameter of the primal.
struct RequestedParameter {
  enum class Role : std::uint8_t { Constant, Listed, Scratch };
  Role role = Role::Constant;
  std::string name;  // As the annotation would list it.
  Parameter declared;
  /// Computes the stated length from the primal's arguments, if there is one.
  Function* length = nullptr;
  /// Of a listed parameter: its shadow, as declared.
  const Type* shadow_type = nullptr;
  Parameter shadow;
};

/// A derivative that the user has declared, in terms of the IR.
struct Request {
  enum class Mode : std::uint8_t { Forward, Reverse, Gradient };
  Mode mode = Mode::Forward;
  Location location;
  std::string name;
  /// A result of class type is built behind a last, further parameter.
  Function* primal = nullptr;
  std::vector<RequestedParameter> parameters;
  const Type* result_type = nullptr;
  bool returns_result = true;
  /// Its role says whether `return` is listed; a gradient's has no shadow.
  RequestedParameter result;
  bool strong_zero = false;
  bool exact = false;

  /// The definition's text up to its parameter list, and the namespaces around it.
  std::string head;
  std::vector<std::string> namespaces;
  std::string primal_name;

  bool is_reverse() const { return mode != Mode::Forward; }
};

}  // namespace adjoin
