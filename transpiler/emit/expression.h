#pragma once

#include <cstdint>
#include <string>

#include "transpiler/ir/ir.h"

namespace adjoin {

enum class Precedence : std::uint8_t {
  Comma,
  Assignment,  // Also `?:`.
  Or,
  And,
  Bitwise,
  Comparison,
  Shift,
  Additive,
  Multiplicative,
  Unary,
  Postfix,
};

/// A piece of C++, with the type that a compiler would give it.
struct Expression {
  std::string text;
  Precedence precedence = Precedence::Postfix;
  const Type* type = nullptr;

  /// Its text, in parentheses if it binds less tightly than `needed`.
  std::string at(Precedence needed) const { return precedence < needed ? "(" + text + ")" : text; }
  std::string argument() const { return at(Precedence::Assignment); }
};

/// An expression that denotes an object.
struct Lvalue : Expression {
  bool is_const = false;
  std::string pointer;  // If it is `*pointer`, so that `->` can follow that instead.

  /// Its text followed by `.` or `->`.
  std::string dot() const {
    return pointer.empty() ? at(Precedence::Postfix) + "." : pointer + "->";
  }
};

/// A constant, with exactly its type.
Expression literal(const Value* constant);
/// A constant that C++ is about to convert to its type anyway, such as `1` for `1UL`.
Expression loose_literal(const Value* constant);

Expression cast(const std::string& kind, const Type* type, const Expression& operand);
/// `pointer`, with a `const_cast` if it does not convert to `type` by itself.
Expression as_pointer(const Expression& pointer, const Type* type);
Lvalue dereference(const Expression& pointer);
Expression address_of(const Lvalue& object);
/// `object`, with a `const_cast` if it does not bind to what a pointer of this type points to.
Lvalue as_pointee(const Lvalue& object, const Type* pointer);
inline Lvalue writable(const Lvalue& object) { return as_pointee(object, pointer_to(object.type)); }

}  // namespace adjoin
