// Which states of a checkpointed loop are kept. Generated code holds the states, in numbered slots,
// and the schedule, which is an array of `table_length(slots)` integers.
#pragma once

#include <adjoin/checks.h>

#include <algorithm>
#include <string>

namespace adjoin {
namespace detail {

class Schedule {
 public:
  explicit Schedule(long* table) : table_(table) {}

  void start(long slots, long steps) {
    capacity() = slots;
    used() = 0;
    // The loop must run to its end, which is one step further than a backward sweep needs.
    end() = steps < 0 ? unknown : steps + 1;
    next() = 0;
    for (long i = 0; i < slots; ++i) slot(i) = i + 1;
  }

  long keep(long now) {
    if (end() == unknown) return keep_online(now);
    if (now != next()) return 0;
    const long kept = add(now, 0);
    plan();
    return kept;
  }

  long rewind(long wanted) {
    while (step(used() - 1) > wanted) --used();
    end() = wanted + 1;
    plan();
    return slot(used() - 1);
  }

  long latest() { return step(used() - 1); }

 private:
  static constexpr long unknown = -1;

  long& capacity() { return table_[0]; }
  long& used() { return table_[1]; }
  long& end() { return table_[2]; }
  long& next() { return table_[3]; }
  long& step(long i) { return table_[4 + 3 * i]; }
  long& slot(long i) { return table_[5 + 3 * i]; }
  long& level(long i) { return table_[6 + 3 * i]; }

  long add(long now, long its_level) {
    step(used()) = now;
    level(used()) = its_level;
    return slot(used()++);
  }

  void remove(long i) {
    const long freed = slot(i);
    std::copy(&step(i + 1), &step(used()), &step(i));
    slot(--used()) = freed;
  }

  /// Griewank and Walther's split. With `s` states, and each step repeated at most `r` times,
  /// C(s + r, s) steps can be reversed.
  void plan() {
    const long steps = end() - latest(), states = capacity() - used() + 1;
    next() = unknown;
    if (states == 1 || steps <= 2) return;
    long reach = 1, repeats = 0;
    for (; reach * (states + repeats + 1) / (repeats + 1) < steps; ++repeats)
      reach = reach * (states + repeats + 1) / (repeats + 1);
    const long with_one_less = reach * states / (states + repeats);
    next() = latest() + std::max(1L, std::min(reach, steps - with_one_less));
  }

  /// Wang, Moin and Iaccarino's schedule: a state may go once a later one has a higher level.
  long keep_online(long now) {
    if (used() < capacity()) return add(now, 0);
    if (capacity() == 1) return 0;
    const long last = used() - 1;
    for (long i = last - 1, highest = level(last); i > 0; --i) {
      if (level(i) < highest) {
        remove(i);
        return add(now, 0);
      }
      highest = level(i);
    }
    const long raised = level(last) + 1;
    remove(last);
    return add(now, raised);
  }

  long* table_;
};

}  // namespace detail

namespace checkpoints {

/// How many states are worth keeping. A negative number of `steps` is one that is not known.
inline long slots(long wanted, long steps) {
  if (wanted < 1)
    throw Error("ADJOIN_CHECKPOINT needs at least one state, not " + std::to_string(wanted));
  return steps < 0 ? wanted : std::max(1L, std::min(wanted, steps));
}

constexpr long table_length(long slots) { return 4 + 3 * slots; }

inline void start(long* schedule, long slots, long steps) {
  detail::Schedule(schedule).start(slots, steps);
}

/// The slot, from 1 up, in which to keep the state before `step`; or 0 not to keep it.
inline long keep(long* schedule, long step) { return detail::Schedule(schedule).keep(step); }

/// Forgets the states after `step`, and returns the slot of the last that remains.
inline long rewind(long* schedule, long step) { return detail::Schedule(schedule).rewind(step); }

/// The step before which that state was kept.
inline long latest(long* schedule) { return detail::Schedule(schedule).latest(); }

}  // namespace checkpoints
}  // namespace adjoin
