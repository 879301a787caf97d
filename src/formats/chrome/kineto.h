// What is particular to Kineto, the library that writes PyTorch's traces.
#ifndef TRACED_FORMATS_CHROME_KINETO_H
#define TRACED_FORMATS_CHROME_KINETO_H

#include "builder/builder.h"

// Whether a flow event is a launch, as in FlowEvent. Kineto writes an end for every runtime call
// that launches nothing, and keeps either end if the other is outside the recording.
bool kineto_is_launch_flow(const Event *event);

// Whether a slice is a kernel, copy or fill.
bool kineto_is_gpu_work(const Event *event);

// Whether a slice is a call to the GPU's runtime or driver.
bool kineto_is_gpu_call(const Event *event);

// Whether a slice is an annotation or a wait on a GPU's track.
bool kineto_spans_gpu_work(const Event *event);

#endif
