// One clock ticks at each launch, block and barrier. Blocks run one at a time, so the time of an
// access says which launch and block made it, and whether a barrier has come since.
#include "tests/executor/runtime/races.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tests/executor/runtime/grid.h"

namespace executor {
namespace {

using Time = std::uint64_t;

struct Record {
  Time time : 48;
  Time thread : 16;
  const Site* site;
};

/// The last access of one kind to a cell, and of the earlier ones the hardest to order. Whatever
/// is ordered after both is ordered after the rest, unless `__syncwarp` has picked out these lanes.
using Witnesses = std::array<Record, 2>;

/// One kind of access to a page. Most pages see only one kind in a launch, so the others stay cold.
struct Layer {
  Time latest = 0;
  std::vector<Witnesses> cells;
};

constexpr std::size_t page_bytes = 1024;

/// Its cells are as wide as the narrowest access to it has been.
struct Page {
  int cell_shift = 3;
  Layer stores, loads, atomics;

  void narrow(int shift) {
    for (Layer* layer : {&stores, &loads, &atomics}) {
      std::vector<Witnesses> parts(layer->cells.size() << (cell_shift - shift));
      for (std::size_t i = 0; i < parts.size(); ++i)
        parts[i] = layer->cells[i >> (cell_shift - shift)];
      layer->cells = std::move(parts);
    }
    cell_shift = shift;
  }
};

struct History {
  Time now = 1, launch_start = 1, block_start = 1, last_barrier = 1;
  /// What lane `l` of its warp did before `synced[t][l]` is ordered before thread `t`.
  Time synced[max_block_size][warp_size] = {};
  std::map<Time, std::size_t> blocks;

  std::unordered_map<std::uintptr_t, Page> pages;
  std::pair<std::uintptr_t, Page*> recent_pages[256] = {};
};

History& history() {
  static auto* const all = new History;
  return *all;
}

Page& page_at(std::uintptr_t address) {
  const std::uintptr_t number = address / page_bytes;
  auto& [recent, page] = history().recent_pages[(number ^ (number >> 8)) % 256];
  if (recent != number) page = &history().pages[recent = number];
  return *page;
}

/// Compares earlier accesses with the one that the current thread is making.
class Present {
 public:
  explicit Present(const Site& site)
      : own_{history_.now, static_cast<Time>(current_thread()), &site},
        oldest_(site.space == Space::shared ? history_.block_start : history_.launch_start) {}

  /// An access that this one races with, if any.
  const Record* visit(Page& page, std::size_t cell, bool changes_bytes) const {
    const Action action = own_.site->action;
    // The read-only cache does not see this launch's writes, whatever barrier came between.
    if (action == Action::cached_load)
      for (const Layer* writes : {&page.stores, &page.atomics})
        if (writes->latest >= oldest_ && writes->cells[cell][0].time >= oldest_)
          return &writes->cells[cell][0];

    const bool is_load = action == Action::load || action == Action::cached_load;
    const Record* rival = nullptr;
    if (action != Action::store || changes_bytes) rival = unordered_in(page.stores, cell);
    if (!rival && !is_load) rival = unordered_in(page.loads, cell);
    if (!rival && action != Action::atomic) rival = unordered_in(page.atomics, cell);
    if (rival) return rival;

    Layer& own = is_load ? page.loads : action == Action::store ? page.stores : page.atomics;
    if (own.cells.empty()) own.cells.resize(page_bytes >> page.cell_shift);
    own.latest = own_.time;
    join(own.cells[cell]);
    return nullptr;
  }

 private:
  /// 0 if it is ordered before this access, and otherwise more the harder it is to order.
  int distance_of(const Record& earlier) const {
    if (earlier.time < oldest_) return 0;
    if (earlier.time < history_.block_start) return 3;
    if (earlier.time < history_.last_barrier || earlier.thread == own_.thread) return 0;
    if (earlier.thread / warp_size != own_.thread / warp_size) return 2;
    return earlier.time < history_.synced[own_.thread][earlier.thread % warp_size] ? 0 : 1;
  }

  const Record* unordered_in(const Layer& layer, std::size_t cell) const {
    if (layer.latest < oldest_) return nullptr;
    for (const Record& earlier : layer.cells[cell])
      if (distance_of(earlier) > 0) return &earlier;
    return nullptr;
  }

  void join(Witnesses& witnesses) const {
    if (witnesses[0].time >= oldest_ && distance_of(witnesses[0]) > distance_of(witnesses[1]))
      witnesses[1] = witnesses[0];
    witnesses[0] = own_;
  }

  const History& history_ = history();
  Record own_;
  Time oldest_;
};

std::string describe(const Site& site, int thread, std::size_t block) {
  return "\n  " + noun_for(site.action) + " by " + describe_thread(thread, block) + " at " +
         site.where;
}

}  // namespace

bool are_races_checked() {
  static const bool is_on = [] {
    const char* choice = std::getenv("ADJOIN_EXECUTOR_RACES");
    return !choice || std::string_view(choice) != "0";
  }();
  return is_on;
}

void order_start_of_launch() {
  History& past = history();
  past.launch_start = ++past.now;
  past.blocks.clear();
  // Old records do no harm, so they stay until they take a lot of room.
  if (past.pages.size() * page_bytes > (16 << 20)) {
    past.pages.clear();
    std::ranges::fill(past.recent_pages, std::pair<std::uintptr_t, Page*>());
  }
}

void order_start_of_block(std::size_t block) {
  History& past = history();
  past.block_start = past.last_barrier = ++past.now;
  if (are_races_checked()) past.blocks[past.now] = block;
}

void order_block() { history().last_barrier = ++history().now; }

void order_lanes(int warp, std::uint32_t lanes) {
  History& past = history();
  ++past.now;
  auto* const synced = past.synced + warp * warp_size;
  Time merged[warp_size] = {};
  for (int lane = 0; lane < warp_size; ++lane) {
    if (!(lanes >> lane & 1)) continue;
    for (int other = 0; other < warp_size; ++other)
      merged[other] = std::max(merged[other], synced[lane][other]);
    merged[lane] = past.now;
  }
  for (int lane = 0; lane < warp_size; ++lane)
    if (lanes >> lane & 1) std::ranges::copy(merged, synced[lane]);
}

std::optional<std::string> record_access(const Site& site, const std::byte* address,
                                         std::size_t bytes, const std::byte* stored) {
  const Present present(site);
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const int shift = std::countr_zero(start | bytes);
  for (std::size_t done = 0; done < bytes;) {
    Page& page = page_at(start + done);
    if (shift < page.cell_shift) page.narrow(shift);
    const std::size_t width = std::size_t{1} << page.cell_shift;
    const bool changes_bytes = stored && std::memcmp(address + done, stored + done, width) != 0;
    const std::size_t cell = (start + done) % page_bytes >> page.cell_shift;
    if (const Record* rival = present.visit(page, cell, changes_bytes))
      return describe(*rival->site, rival->thread,
                      (--history().blocks.upper_bound(rival->time))->second) +
             describe(site, current_thread(), current_block());
    done += width;
  }
  return std::nullopt;
}

std::string noun_for(Action action) {
  switch (action) {
    case Action::store:
      return "write";
    case Action::atomic:
      return "atomic";
    case Action::cached_load:
      return "__ldg";
    default:
      return "read";
  }
}

}  // namespace executor
