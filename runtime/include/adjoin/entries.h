// The entries of a map never move, so their shadows are found by their addresses.
#pragma once

#include <adjoin/annotations.h>
#include <adjoin/checks.h>
#include <adjoin/tape.h>

#include <unordered_map>

namespace adjoin {

/// Starts blank, like the shadows in it. Those stay until it is destroyed, also if their entries
/// go.
template <class Shadow>
class EntryShadows {
 public:
  EntryShadows() = default;
  EntryShadows(const EntryShadows&) = delete;
  EntryShadows& operator=(const EntryShadows&) = delete;
  ~EntryShadows() { delete table_; }

  ADJOIN_DETAIL_KEEPS_NUMBERS Shadow& of(const void* entry) {
    Shadow*& shadow = table().shadows[entry];
    if (shadow == nullptr) shadow = table().storage.template allocate_blank<Shadow>(1);
    return *shadow;
  }

  /// The entries of `map` have their shadows in `shadow`.
  template <class Map>
  ADJOIN_DETAIL_KEEPS_NUMBERS void link(const Map& map, const Map& shadow) {
    for (const auto& entry : map) {
      const auto found = shadow.find(entry.first);
      if (found == shadow.end() || shadow.count(entry.first) != 1)
        throw Error("the shadow of a map must have each of its keys, once");
      table().shadows[&entry] = const_cast<Shadow*>(&*found);
    }
  }

 private:
  struct Table {
    std::unordered_map<const void*, Shadow*> shadows;
    Tape storage;
  };

  Table& table() { return table_ != nullptr ? *table_ : *(table_ = new Table); }

  Table* table_ = nullptr;
};

namespace entries {

/// The entry for `key`. The value in a new one is for the caller to set.
template <class Map>
ADJOIN_DETAIL_KEEPS_NUMBERS auto make(Map& map, const typename Map::key_type& key)
    -> decltype(map.try_emplace(key)) {
  return map.try_emplace(key);
}

}  // namespace entries
}  // namespace adjoin
