#include "tests/executor/runtime/collectives.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>

#include "tests/executor/runtime/grid.h"
#include "tests/executor/runtime/races.h"

namespace executor {
namespace {

using Lanes = std::uint32_t;

enum class Exchange { sync, shuffle, vote, match, reduce };

using Combine = std::uint32_t (*)(std::uint32_t, std::uint32_t);

/// What a lane brings to a call, and takes away.
struct Lane {
  Exchange exchange;
  Lanes mask;
  std::uint64_t value;
  int source;
  Combine combine;
  const Site* site;

  Lanes partners;
  std::uint64_t result;
};

struct Warp {
  Lanes living, exchanging, asking_who_is_active, at_barrier;
  Lane lanes[warp_size];
};

struct Tally {
  int arrived, votes;
};

struct Barrier {
  int living;
  Tally tally, last_tally;
  const Site* site;
  int first_thread;
} barrier;

Warp warps[max_block_size / warp_size];
int warp_count;

constexpr Lanes bit(int lane) { return Lanes{1} << lane; }

int own_lane() { return current_thread() % warp_size; }

template <class Visit>
void for_each_lane(Lanes lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

template <class Predicate>
Lanes lanes_where(Lanes lanes, Predicate holds) {
  Lanes found = 0;
  for_each_lane(lanes, [&](int lane) { found |= holds(lane) ? bit(lane) : 0; });
  return found;
}

/// The thread that completes a call pauses too, so that it does not always go on first.
void wake_lanes(int warp, Lanes lanes) {
  for_each_lane(lanes, [&](int lane) { wake(warp * warp_size + lane); });
}

void release_barrier_if_full() {
  if (barrier.tally.arrived == 0 || barrier.tally.arrived < barrier.living) return;
  barrier.last_tally = std::exchange(barrier.tally, {});
  order_block();
  for (int warp = 0; warp < warp_count; ++warp)
    wake_lanes(warp, std::exchange(warps[warp].at_barrier, 0));
}

/// PTX lets threads meet at different instructions only if the barrier is not `is_aligned`.
Tally meet_at_barrier(int number, bool vote, const Site* site, bool is_aligned = true) {
  if (number != 0) fail_at(site, "named barriers are not supported");
  if (barrier.tally.arrived == 0) {
    barrier.site = site;
    barrier.first_thread = current_thread();
  } else if (is_aligned && site != barrier.site) {
    fail_at(site, "divergent barrier: " + describe_thread(barrier.first_thread, current_block()) +
                      " waits at " + barrier.site->where + ", but another barrier is reached");
  }
  ++barrier.tally.arrived;
  barrier.tally.votes += vote;
  warps[current_thread() / warp_size].at_barrier |= bit(own_lane());
  release_barrier_if_full();
  wait_at(site);
  return barrier.last_tally;
}

std::uint64_t result_of(const Warp& warp, const Lane& lane, Lanes group, Lanes votes) {
  switch (lane.exchange) {
    case Exchange::shuffle:  // All ones is a NaN, and so are two halves of it.
      return group & bit(lane.source) ? warp.lanes[lane.source].value : ~std::uint64_t{0};
    case Exchange::match:
      return lanes_where(group, [&](int other) { return warp.lanes[other].value == lane.value; });
    case Exchange::reduce: {
      std::uint32_t total = warp.lanes[std::countr_zero(group)].value;
      for_each_lane(group & (group - 1),
                    [&](int other) { total = lane.combine(total, warp.lanes[other].value); });
      return total;
    }
    default:
      return votes;
  }
}

/// Completes the call of one lane if all that it names have made the same call or ended.
void complete_exchange(int warp_number, int lane_number) {
  Warp& warp = warps[warp_number];
  const Lane& call = warp.lanes[lane_number];
  const Lanes group = call.mask & warp.living;
  if (group & ~warp.exchanging) return;
  const auto agrees = [&](int lane) {
    return warp.lanes[lane].exchange == call.exchange && warp.lanes[lane].mask == call.mask;
  };
  if (lanes_where(group, agrees) != group) return;

  const Lanes votes = lanes_where(group, [&](int lane) { return warp.lanes[lane].value != 0; });
  for_each_lane(group, [&](int lane) {
    warp.lanes[lane].partners = group;
    warp.lanes[lane].result = result_of(warp, warp.lanes[lane], group, votes);
  });
  if (call.exchange == Exchange::sync) order_lanes(warp_number, group);
  warp.exchanging &= ~group;
  wake_lanes(warp_number, group);
}

const Lane& exchange(Exchange kind, Lanes mask, std::uint64_t value, const Site* site,
                     int source = 0, Combine combine = nullptr) {
  if (!(mask & bit(own_lane()))) fail_at(site, "a lane is missing from its own mask");
  const int warp = current_thread() / warp_size;
  Lane& lane = warps[warp].lanes[own_lane()] = {kind, mask, value, source, combine, site, 0, 0};
  warps[warp].exchanging |= bit(own_lane());
  complete_exchange(warp, own_lane());
  wait_at(site);
  return lane;
}

enum class Direction { up, down, bfly, idx };

/// As PTX defines `shfl.sync`: `control` holds the lane bits that a segment keeps, and a bound.
int source_lane(Direction direction, int operand, int control) {
  const int lane = own_lane(), distance = operand & 31, segment = (control >> 8) & 31;
  const int first = lane & segment, bound = first | (control & 31 & ~segment);
  if (direction == Direction::up) return lane - distance >= bound ? lane - distance : lane;
  const int source = direction == Direction::down   ? lane + distance
                     : direction == Direction::bfly ? lane ^ distance
                                                    : first | (distance & ~segment);
  return source <= bound ? source : lane;
}

template <class Value>
Value shuffle(Direction direction, Lanes mask, Value value, int operand, int control,
              const Site* site) {
  const Lane& lane = exchange(Exchange::shuffle, mask, std::bit_cast<std::uint32_t>(value), site,
                              source_lane(direction, operand, control));
  return std::bit_cast<Value>(static_cast<std::uint32_t>(lane.result));
}

/// LLVM returns the mask and the predicate of `match.all` in two registers.
struct Match {
  std::uint64_t mask, all_agree;
};

Match match_all(Lanes mask, std::uint64_t value, const Site* site) {
  const Lane& lane = exchange(Exchange::match, mask, value, site);
  return lane.result == lane.partners ? Match{lane.partners, 1} : Match{0, 0};
}

}  // namespace

void reset_collectives(int block_size) {
  barrier = {};
  barrier.living = block_size;
  warp_count = (block_size + warp_size - 1) / warp_size;
  for (int warp = 0; warp < warp_count; ++warp)
    warps[warp].living = ~Lanes{0} >> std::max(0, (warp + 1) * warp_size - block_size);
}

void leave_collectives(int thread) {
  const int number = thread / warp_size;
  Warp& warp = warps[number];
  warp.living &= ~bit(thread % warp_size);
  for_each_lane(warp.exchanging, [&](int lane) {
    if (warp.exchanging & bit(lane)) complete_exchange(number, lane);
  });
  --barrier.living;
  release_barrier_if_full();
}

void answer_active_masks() {
  for (int number = 0; number < warp_count; ++number) {
    Warp& warp = warps[number];
    while (const Lanes asking = warp.asking_who_is_active) {
      const int first = std::countr_zero(asking);
      Lanes group = lanes_where(
          asking, [&](int lane) { return warp.lanes[lane].site == warp.lanes[first].site; });
      // Nothing obliges a GPU to keep lanes together.
      if (random_below(4) == 0) group &= random_below(~Lanes{0}) | bit(first);
      for_each_lane(group, [&](int lane) { warp.lanes[lane].partners = group; });
      warp.asking_who_is_active &= ~group;
      wake_lanes(number, group);
    }
  }
}

extern "C" {

void executor_barrier_cta_sync_aligned_all(int number, const Site* site) {
  meet_at_barrier(number, false, site);
}

void executor_barrier_cta_sync_all(int number, const Site* site) {
  meet_at_barrier(number, false, site, /*is_aligned=*/false);
}

bool executor_barrier_cta_red_or_aligned_all(int number, bool vote, const Site* site) {
  return meet_at_barrier(number, vote, site).votes > 0;
}

bool executor_barrier_cta_red_and_aligned_all(int number, bool vote, const Site* site) {
  const Tally tally = meet_at_barrier(number, vote, site);
  return tally.votes == tally.arrived;
}

int executor_barrier_cta_red_popc_aligned_all(int number, bool vote, const Site* site) {
  return meet_at_barrier(number, vote, site).votes;
}

void executor_bar_warp_sync(Lanes mask, const Site* site) {
  exchange(Exchange::sync, mask, 0, site);
}

#define DEFINE_SHUFFLE(direction, suffix, Value)                                        \
  Value executor_shfl_sync_##direction##_##suffix(Lanes mask, Value value, int operand, \
                                                  int control, const Site* site) {      \
    return shuffle(Direction::direction, mask, value, operand, control, site);          \
  }
DEFINE_SHUFFLE(up, i32, int)
DEFINE_SHUFFLE(up, f32, float)
DEFINE_SHUFFLE(down, i32, int)
DEFINE_SHUFFLE(down, f32, float)
DEFINE_SHUFFLE(bfly, i32, int)
DEFINE_SHUFFLE(bfly, f32, float)
DEFINE_SHUFFLE(idx, i32, int)
DEFINE_SHUFFLE(idx, f32, float)

#define DEFINE_REDUCTION(name, expression)                                                      \
  std::uint32_t executor_redux_sync_##name(std::uint32_t value, Lanes mask, const Site* site) { \
    const Combine combine = [](std::uint32_t a, std::uint32_t b) -> std::uint32_t {             \
      return expression;                                                                        \
    };                                                                                          \
    return exchange(Exchange::reduce, mask, value, site, 0, combine).result;                    \
  }
DEFINE_REDUCTION(add, a + b)
DEFINE_REDUCTION(min, std::min<int>(a, b))
DEFINE_REDUCTION(max, std::max<int>(a, b))
DEFINE_REDUCTION(umin, std::min(a, b))
DEFINE_REDUCTION(umax, std::max(a, b))
DEFINE_REDUCTION(and, (a & b))
DEFINE_REDUCTION(or, a | b)
DEFINE_REDUCTION(xor, a ^ b)

Lanes executor_vote_ballot_sync(Lanes mask, bool vote, const Site* site) {
  return exchange(Exchange::vote, mask, vote, site).result;
}

bool executor_vote_any_sync(Lanes mask, bool vote, const Site* site) {
  return executor_vote_ballot_sync(mask, vote, site) != 0;
}

bool executor_vote_all_sync(Lanes mask, bool vote, const Site* site) {
  return !executor_vote_any_sync(mask, !vote, site);
}

bool executor_vote_uni_sync(Lanes mask, bool vote, const Site* site) {
  const Lane& lane = exchange(Exchange::vote, mask, vote, site);
  return lane.result == 0 || lane.result == lane.partners;
}

Lanes executor_match_any_sync_i32(Lanes mask, std::uint32_t value, const Site* site) {
  return exchange(Exchange::match, mask, value, site).result;
}

Lanes executor_match_any_sync_i64(Lanes mask, std::uint64_t value, const Site* site) {
  return exchange(Exchange::match, mask, value, site).result;
}

Match executor_match_all_sync_i32p(Lanes mask, std::uint32_t value, const Site* site) {
  return match_all(mask, value, site);
}

Match executor_match_all_sync_i64p(Lanes mask, std::uint64_t value, const Site* site) {
  return match_all(mask, value, site);
}

Lanes executor_activemask(const Site* site) {
  Warp& warp = warps[current_thread() / warp_size];
  Lane& lane = warp.lanes[own_lane()];
  lane.site = site;
  warp.asking_who_is_active |= bit(own_lane());
  wait_at(site);
  return lane.partners;
}

int executor_read_laneid() { return own_lane(); }
int executor_read_warpid() { return current_thread() / warp_size; }
int executor_read_warpsize() { return warp_size; }
Lanes executor_read_lanemask_eq() { return bit(own_lane()); }
Lanes executor_read_lanemask_lt() { return bit(own_lane()) - 1; }
Lanes executor_read_lanemask_ge() { return ~executor_read_lanemask_lt(); }
Lanes executor_read_lanemask_le() { return executor_read_lanemask_lt() | bit(own_lane()); }
Lanes executor_read_lanemask_gt() { return ~executor_read_lanemask_le(); }

}  // extern "C"
}  // namespace executor
