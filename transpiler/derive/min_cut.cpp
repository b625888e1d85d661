// Dinic's maximum flow, with each node as an edge from its entry to its exit.
#include "transpiler/derive/min_cut.h"

#include <algorithm>

namespace adjoin {

std::size_t MinCut::add_node(std::int64_t cost) {
  const std::size_t node = leaving_.size() / 2 - 1;
  leaving_.resize(leaving_.size() + 2);
  connect(entry_of(node), exit_of(node), cost);
  return node;
}

void MinCut::connect(std::size_t from, std::size_t to, std::int64_t room) {
  leaving_[from].push_back(edges_.size());
  edges_.push_back({to, room});
  leaving_[to].push_back(edges_.size());
  edges_.push_back({from, 0});
}

bool MinCut::measure_distances() {
  distance_.assign(leaving_.size(), -1);
  distance_[sink] = 0;
  std::vector<std::size_t> queue = {sink};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const std::size_t edge : leaving_[queue[i]]) {
      const std::size_t from = edges_[edge].to;
      if (edges_[edge ^ 1].room == 0 || distance_[from] >= 0) continue;
      distance_[from] = distance_[queue[i]] + 1;
      queue.push_back(from);
    }
  }
  return distance_[source] >= 0;
}

std::int64_t MinCut::push(std::size_t vertex, std::int64_t most) {
  if (vertex == sink) return most;
  for (; next_[vertex] < leaving_[vertex].size(); ++next_[vertex]) {
    const std::size_t index = leaving_[vertex][next_[vertex]];
    Edge& edge = edges_[index];
    if (edge.room == 0 || distance_[edge.to] != distance_[vertex] - 1) continue;
    if (const std::int64_t sent = push(edge.to, std::min(most, edge.room))) {
      edge.room -= sent;
      edges_[index ^ 1].room += sent;
      return sent;
    }
  }
  return 0;
}

std::vector<bool> MinCut::solve() {
  while (measure_distances()) {
    next_.assign(leaving_.size(), 0);
    while (push(source, infinite) != 0) {
    }
  }
  std::vector<bool> cut(leaving_.size() / 2 - 1);
  for (std::size_t node = 0; node < cut.size(); ++node)
    cut[node] = distance_[entry_of(node)] < 0 && distance_[exit_of(node)] >= 0;
  return cut;
}

}  // namespace adjoin
