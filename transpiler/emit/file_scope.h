#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "transpiler/ir/ir.h"

namespace adjoin {

/// How the output calls a function that it defines itself.
struct Helper {
  std::string name;
  std::vector<bool> by_reference;  // For each parameter.
  std::int64_t threads = 0;        // In each block of a kernel, if that is a constant.
};
using Helpers = std::map<const Function*, Helper>;

/// What function bodies need at file scope. It remembers names only, as it outlives the types.
class FileScope {
 public:
  /// Defines the mirror structs that spelling `type` mentions.
  void require(const Type* type);
  /// Has blank objects of `type` point to their virtual tables.
  void require_virtual_tables(const Type* type);
  /// Has the compiler confirm the layout that offsets into `record` come from.
  void require_size(const Type* record);
  /// The expression for a pointer to this private member.
  std::string member_pointer(const Type* record, const Field& field);
  std::string take_name(const std::string& wanted);
  bool is_taken(const std::string& name) const { return names_.contains(name); }

  /// The definitions that have been asked for since the last call.
  std::string take_definitions();

  std::function<bool(const std::string&)> is_in_input;
  bool has_simd_loops = false;
  bool is_cuda = false;
  std::set<std::string> headers;

 private:
  void define_mirror(const Type* record, std::vector<const Type*>& pointed_to);

  std::set<std::string> names_;
  std::set<std::string> declared_mirrors_;
  std::set<std::string> defined_mirrors_;
  std::map<std::string, std::string> member_tags_;
  std::map<std::string, std::string> table_names_;
  std::set<std::string> with_tables_, with_size_;
  std::string mirrors_;
  std::string accessors_;
};

/// What is left of `type` without pointers, arrays of any kind and vectors.
const Type* innermost(const Type* type);

}  // namespace adjoin
