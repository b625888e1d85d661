#include <chrono>

#include "tests/cuda/emulation/machine.h"
#include "tests/cuda/emulation/runtime.h"

using namespace emulation;

using Clock = std::chrono::steady_clock;

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  Object counted;
  Mark recorded;
  /// Shared with the stream, since an event may be destroyed before it happens.
  std::shared_ptr<Clock::time_point> time;
};

namespace {

CUevent_st& checked(cudaEvent_t event) {
  require(event, cudaErrorInvalidResourceHandle, "the event is null");
  return *event;
}

Clock::time_point time_of(cudaEvent_t event) {
  require(checked(event).time != nullptr, cudaErrorInvalidResourceHandle, "it was not recorded");
  require(*event->time != Clock::time_point(), cudaErrorNotReady, "nothing has waited for it");
  return *event->time;
}

}  // namespace

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return runtime_call(__func__, [&] { *event = new CUevent_st; });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return runtime_call(__func__, [&] { delete &checked(event); }, cudaSuccess);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtime_call(__func__, [&] {
    require_stream(stream);
    checked(event).time = std::make_shared<Clock::time_point>();
    enqueue(stream, [time = event->time] { *time = Clock::now(); });
    event->recorded = mark(stream);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return runtime_call(__func__, [&] { drain(checked(event).recorded); });
}

// A program that polls is waiting, and nothing else would make the work run.
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return runtime_call(__func__, [&] {
    *milliseconds = std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return runtime_call(__func__, [&] {
    require_stream(stream);
    enqueue_wait(stream, checked(event).recorded);
  });
}
