// Finds conflicting accesses of one launch that no barrier orders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "tests/executor/abi.h"

namespace executor {

/// False if ADJOIN_EXECUTOR_RACES is 0.
bool are_races_checked();

void order_start_of_launch();
void order_start_of_block(std::size_t block);
/// Puts what the block, or these lanes of a warp, have done before what they will do.
void order_block();
void order_lanes(int warp, std::uint32_t lanes);

/// Notes what this thread is about to do, and describes both sides if it races.
std::optional<std::string> record_access(const Site& site, const std::byte* address,
                                         std::size_t bytes, const std::byte* stored);

std::string noun_for(Action action);

}  // namespace executor
