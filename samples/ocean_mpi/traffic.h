// Counts what this rank hands to MPI, through MPI's profiling interface.
#pragma once

namespace ocean {

struct Traffic {
  double messages = 0;  // Those that MPI_Send and MPI_Isend address to a rank.
  double bytes = 0;     // In those.
  double collectives = 0;
};

/// What has been counted since the last call.
Traffic take_traffic();

}  // namespace ocean
