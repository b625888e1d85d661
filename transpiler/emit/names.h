#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// Whether a name means something else everywhere in the file.
using IsReserved = std::function<bool(const std::string&)>;

/// `text` with only what an identifier may contain, and no leading underscores.
std::string as_identifier(std::string_view text);

/// The names in scope while one function is printed.
class Names {
 public:
  Names(const Function& function, IsReserved is_reserved);

  /// A free name that suits `value`. It stays taken until the innermost scope ends.
  std::string take(const Value* value);
  std::string take(const std::string& wanted, bool is_users = false);

  class Scope {
   public:
    explicit Scope(Names& names) : names_(names), outer_(names.stack_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Names& names_;
    std::size_t outer_;
  };

 private:
  bool is_free(const std::string& name, bool is_users) const;

  IsReserved is_reserved_;
  std::set<std::string> mentioned_;  // By types and by opaque code.
  std::set<std::string> users_;      // Kept for the values that the user gave them to.
  std::set<std::string> visible_;
  std::vector<std::string> stack_;
};

}  // namespace adjoin
