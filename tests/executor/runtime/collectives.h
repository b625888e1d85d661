// Barriers, shuffles and votes: the calls at which threads wait for each other.
#pragma once

namespace executor {

void reset_collectives(int block_size);
/// A thread that has ended is no longer waited for.
void leave_collectives(int thread);
/// Wakes the threads at `__activemask`. Call it once no other can run, and so join them.
void answer_active_masks();

}  // namespace executor
