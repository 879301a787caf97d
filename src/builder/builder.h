// What a format's reader feeds. It takes events in any order, and sorts, pairs, nests and stores
// them in bounded memory. It copies whatever text it keeps. The owner calls builder_destroy.
#ifndef TRACED_BUILDER_BUILDER_H
#define TRACED_BUILDER_BUILDER_H

#include "builder/allocations.h"
#include "builder/flows.h"
#include "builder/samples.h"

typedef struct Builder Builder;

// What all kinds of slice have.
typedef struct {
  int64_t ts;
  int64_t offset;  // in the input: unique to the event, and ascending
  Text name;       // either may be NO_TEXT
  Text category;
  Details details;
  // A flow point that belongs to this very slice, if the role is not 0.
  FlowRole flow_role;
  MatchKey flow_key;
} Event;

// The file being read. Readers fill in what they learn.
typedef struct {
  const char *name;
  const char *format;
  int64_t clock_base;  // the time since 1970 at which the file's times are 0, or NO_TIME
  char label[32];      // such as "rank 3"
} Source;

// A slice whose place in the call stack the file states, whatever its times say.
typedef struct {
  int64_t ts;    // not before that of any call entered earlier on its track
  int64_t dur;   // not negative, and the end fits 64 bits
  size_t depth;  // how many of the calls entered earlier are its callers
  FrameId frame;
  bool unfinished;
  StackId stack;  // its frame under its parent's stack, if the reader knows that; else 0
} Call;

// Borrows all but `path`, the file that it writes.
Builder *builder_create(const char *path, SortSpace space, Warnings *warnings, Progress *progress,
                        Error *error);

Source *builder_source(Builder *builder);

// Where readers get frames and stacks; processes, threads and tracks; and metrics.
Dictionary *builder_dictionary(Builder *builder);
Topology *builder_topology(Builder *builder);
Metrics *builder_metrics(Builder *builder);

// For a reader's own sorters and spools.
const SortSpace *builder_space(const Builder *builder);

// Finds or makes a thread, and names it unless `name` is NO_TEXT. 0 on failure.
ThreadId builder_thread(Builder *builder, Value pid, Value tid, Text name, Error *error);

// A track has either calls or other slices. Calls are not sorted: all of a track's come in the
// order of entry, before those of the next track.
bool builder_call(Builder *builder, TrackId track, const Call *call, Error *error);

// `count` is from 1 to VALUES_IN_RECORD. A sample with more metrics takes several calls.
bool builder_sample_values(Builder *builder, const Sample *sample, const SampleValue *values,
                           size_t count, Error *error);

// The same for one of its metrics. `value` is a number.
static inline bool builder_sample(Builder *builder, const Sample *sample, MetricId metric,
                                  Value value, Error *error) {
  return builder_sample_values(builder, sample, &(SampleValue){metric, number_of(value)}, 1, error);
}

// Before the first sample: promises that all will ascend by thread and then by time, with NO_TIME
// first. That spares them their sorting.
void builder_expect_sorted_samples(Builder *builder);

// A quicker way to add such samples.
bool builder_sample_series(Builder *builder, const SampleSeries *series, Error *error);

// Stores a strict JSON object as labels, which samples may share. 0 on failure.
DetailsId builder_labels(Builder *builder, Text json, Error *error);

// `ts` may be NO_TIME, and `stack` 0.
bool builder_allocation(Builder *builder, int64_t ts, StackId stack, const Allocation *allocation,
                        Error *error);

// For a source that records a call graph and no stacks.
bool builder_function_total(Builder *builder, FrameId frame, MetricId metric, int64_t self,
                            int64_t total, Error *error);
bool builder_call_edge(Builder *builder, FrameId caller, FrameId callee, MetricId metric,
                       int64_t value, Error *error);

// `dur` is not negative, and the end fits 64 bits.
bool builder_slice(Builder *builder, TrackId track, const Event *event, int64_t dur, Error *error);

// With an allocation, that is charged to the stack around the instant.
bool builder_instant(Builder *builder, TrackId track, const Event *event,
                     const Allocation *allocation, Error *error);

bool builder_slice_boundary(Builder *builder, TrackId track, const Event *event, BoundaryKind kind,
                            Error *error);

bool builder_async_boundary(Builder *builder, ProcessId process, MatchKey key, const Event *event,
                            BoundaryKind kind, Error *error);

// The event is only its flow point, which belongs to the slice around it or else to the next one.
bool builder_flow_point(Builder *builder, TrackId track, const Event *event, bool takes_next,
                        Error *error);

bool builder_counter(Builder *builder, TrackId track, int64_t ts, Value value, Error *error);

bool builder_metadata(Builder *builder, Text key, Value value, Error *error);

// For a reader that works long after its input has ended: fails once the import is cancelled.
// It is cheap enough to call for every record.
bool builder_check_cancel(Builder *builder, Error *error);

// Whether nothing so far would become an event or a total.
bool builder_is_empty(const Builder *builder);

// Completes the file, with the warnings so far.
bool builder_finish(Builder *builder, Error *error);

// Accepts NULL.
void builder_destroy(Builder *builder);

#endif
