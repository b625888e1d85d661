// The types of <adjoin/packs.h>, which hold one number for each of several iterations. Only
// `run_in_lanes` makes them, and only
// `share_expressions` and the emitter read them.
//
// Arithmetic on packs uses the ordinary operations, and takes plain numbers too. An access to
// adjacent elements is an ordinary access with a mask after its operands, and then perhaps an index
// to add to its pointer.
#pragma once

#include "transpiler/ir/hints.h"

namespace adjoin {

constexpr std::string_view packs_header = "adjoin/packs.h";

/// Calls that cost next to nothing, as they often fold into another instruction.
constexpr const char* lane_of_pack = "$0[$1]";
constexpr const char* only_in_mask = "$0.only($1)";
constexpr const char* fetch_rows_ahead = "adjoin::fetch_ahead(&$*0, $1, $2, $3)";

constexpr const char* fetch_column_ahead = "adjoin::fetch_ahead<true>(&$*0, $1, $2, $3)";
constexpr const char* sum_in_mask = "$0.sum($1)";

bool fits_in_pack(const Type* number);
/// Whether it does, or is `Lanes` of such numbers, which become `Lanes` of packs.
bool has_packs(const Type* type);
/// It has the kind of `number`. A pack of `bool` is a mask, whose kind is Int.
const Type* pack_of(const Type* number, const Type* widest);
const Type* tile_of(const Type* number, const Type* widest);
const Type* stencil_of(const Type* number, const Type* widest, bool reversed);
/// `length` packs, and the same turned so that each lane's numbers are together.
const Type* columns_of(const Type* number, std::size_t length, const Type* widest);
const Type* rows_of(const Type* number, std::size_t length, const Type* widest);
/// What each lane of a pack holds; null for any other type.
const Type* number_in(const Type* type);

bool is_pack_access(const Op& op);
/// Whether it takes one pack out of several.
bool is_column(const Op& op);
bool handles_packs(const Op& op);
/// The InLanes, EachLane or Gather of a loop, or null.
const Op* pack_hint_of(const Op& op);

/// An expression that depends on its operands' values alone.
Value* pack_function(const Builder& builder, std::string name, std::string text,
                     llvm::ArrayRef<Value*> operands, const Type* result);
/// One that touches what its operands point to.
Op* pack_call(const Builder& builder, std::string name, std::string text,
              llvm::ArrayRef<Value*> operands, const Type* result = nullptr);

}  // namespace adjoin
