// Algorithms whose own code works in raw storage, or on a generator. Each finds the order among
// indices, which carry no derivative, and then moves the elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

namespace adjoin::detail::function_model {

using Order = std::vector<std::ptrdiff_t>;

inline Order first_indices(std::ptrdiff_t count) {
  Order order(count);
  for (std::ptrdiff_t i = 0; i < count; ++i) order[i] = i;
  return order;
}

/// Element `i` becomes what element `order[i]` was.
template <class Iterator>
void rearrange(Iterator first, const Order& order) {
  const auto count = static_cast<std::ptrdiff_t>(order.size());
  Order goal(count);
  for (std::ptrdiff_t i = 0; i < count; ++i) goal[order[i]] = i;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    while (goal[i] != i) {
      const std::ptrdiff_t j = goal[i];
      std::iter_swap(std::next(first, i), std::next(first, j));
      std::swap(goal[i], goal[j]);
    }
  }
}

template <class Iterator, class Less>
void stable_sort(Iterator first, Iterator last, Less less) {
  const std::ptrdiff_t count = std::distance(first, last);
  Order order = first_indices(count), merged(count);
  for (std::ptrdiff_t run = 1; run < count; run *= 2) {
    for (std::ptrdiff_t start = 0; start < count; start += 2 * run) {
      const std::ptrdiff_t middle = std::min(start + run, count);
      const std::ptrdiff_t end = std::min(middle + run, count);
      for (std::ptrdiff_t i = start, left = start, right = middle; i < end; ++i) {
        const bool takes_right =
            left == middle ||
            (right < end && less(*std::next(first, order[right]), *std::next(first, order[left])));
        merged[i] = order[takes_right ? right++ : left++];
      }
    }
    order.swap(merged);
  }
  function_model::rearrange(first, order);
}
template <class Iterator>
void stable_sort(Iterator first, Iterator last) {
  function_model::stable_sort(first, last, std::less<>());
}

template <class Iterator, class Less>
void inplace_merge(Iterator first, Iterator /*middle*/, Iterator last, Less less) {
  function_model::stable_sort(first, last, less);
}
template <class Iterator>
void inplace_merge(Iterator first, Iterator /*middle*/, Iterator last) {
  function_model::stable_sort(first, last);
}

template <class Iterator, class Test>
Iterator stable_partition(Iterator first, Iterator last, Test test) {
  const std::ptrdiff_t count = std::distance(first, last);
  Order order(count);
  std::ptrdiff_t passed = 0, failed = count;
  for (std::ptrdiff_t i = 0; i < count; ++i)
    order[test(*std::next(first, i)) ? passed++ : --failed] = i;
  std::reverse(order.data() + passed, order.data() + count);
  function_model::rearrange(first, order);
  return std::next(first, passed);
}

template <class Iterator, class Generator,
          class = std::enable_if_t<
              !std::is_integral_v<typename std::iterator_traits<Iterator>::value_type>>>
void shuffle(Iterator first, Iterator last, Generator&& generator) {
  Order order = first_indices(last - first);
  std::shuffle(order.data(), order.data() + order.size(), generator);
  function_model::rearrange(first, order);
}

}  // namespace adjoin::detail::function_model
