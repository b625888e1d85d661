#pragma once

#include <cstdint>
#include <vector>

namespace adjoin {

/// Finds the cheapest set of nodes that parts the sources of a directed graph from its sinks.
class MinCut {
 public:
  static constexpr std::int64_t infinite = std::int64_t{1} << 50;

  std::size_t add_node(std::int64_t cost);
  void add_edge(std::size_t from, std::size_t to) {
    connect(exit_of(from), entry_of(to), infinite);
  }
  void add_source(std::size_t node) { connect(source, entry_of(node), infinite); }
  void add_sink(std::size_t node) { connect(exit_of(node), sink, infinite); }
  /// Whether each node is in the cut. Of equally cheap cuts, it is the one nearest the sinks.
  std::vector<bool> solve();

 private:
  struct Edge {
    std::size_t to;
    std::int64_t room;
  };
  static constexpr std::size_t source = 0;
  static constexpr std::size_t sink = 1;
  static std::size_t entry_of(std::size_t node) { return 2 + 2 * node; }
  static std::size_t exit_of(std::size_t node) { return 3 + 2 * node; }
  void connect(std::size_t from, std::size_t to, std::int64_t room);
  bool measure_distances();
  std::int64_t push(std::size_t vertex, std::int64_t most);

  std::vector<Edge> edges_;  // Each is followed or preceded by its reverse.
  std::vector<std::vector<std::size_t>> leaving_{2};
  std::vector<int> distance_;  // To the sink, over edges with room; -1 if there is no way.
  std::vector<std::size_t> next_;
};

}  // namespace adjoin
