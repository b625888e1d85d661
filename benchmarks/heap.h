// Counts the bytes requested from operator new, which linking heap.cpp replaces. The counts are
// exact and repeatable, unlike resident set size. Not thread-safe: the benchmarks use one thread.
#pragma once

#include <cstddef>
#include <functional>

namespace benchmarks {

std::size_t live_heap_bytes();

/// The most bytes that were live during `call`, above those live before it.
std::size_t peak_heap_bytes(const std::function<void()>& call);

}  // namespace benchmarks
