// The interface through which a format's reader writes a trace. The builder takes events in any
// order, and sorts, pairs, nests and stores them in bounded memory. It copies any text that it
// keeps. A slice or call deeper than MAX_STACK_FRAMES is dropped with a warning, and its time
// counts as its caller's. The owner calls builder_finish and builder_destroy; a reader only adds to
// it:
//
//     Dictionary *dictionary = builder_dictionary(builder);
//     ThreadId thread = builder_thread(builder, pid, tid, NO_TEXT, error);
//     MetricId metric = metrics_add(builder_metrics(builder), name, unit, error);
//     FrameId frame = dictionary_frame(dictionary, &(Frame){.name = TEXT("main")}, error);
//     Sample sample = {thread, ts, .stack = dictionary_stack(dictionary, 0, frame, error)};
//     return builder_sample(builder, &sample, metric, integer_value(1), error);
#ifndef TRACED_BUILDER_BUILDER_H
#define TRACED_BUILDER_BUILDER_H

#include "builder/allocations.h"
#include "builder/flows.h"
#include "builder/samples.h"

typedef struct Builder Builder;

// The members that all kinds of slice events share.
typedef struct {
  int64_t ts;
  int64_t offset;  // position in the input: unique to the event, and ascending
  Text name;       // name and category may be NO_TEXT
  Text category;
  Details details;
  // Unless its role is 0, the event also is a flow point that is bound to its own slice.
  FlowEvent flow;
  // A reader that has interned the name or category already may add its id, which saves time.
  StringId name_id;
  StringId category_id;
} Event;

// The file being read. Readers fill in what they learn.
typedef struct {
  const char *name;
  const char *format;
  int64_t clock_base;  // the Unix time of the file's time 0, or NO_TIME
  char label[32];      // such as "rank 3"
} Source;

// A slice whose nesting the file states explicitly, so that it is not derived from times.
typedef struct {
  int64_t ts;    // not before any call entered earlier on its track
  int64_t dur;   // not negative, and the end fits 64 bits
  size_t depth;  // the number of its callers
  FrameId frame;
  bool unfinished;
  StackId stack;  // the whole stack, with `frame` as its leaf, if the reader knows it; else 0
} Call;

// `path` is the file to write. The other arguments are borrowed until builder_destroy.
Builder *builder_create(const char *path, SortSpace space, Warnings *warnings, Progress *progress,
                        Error *error);

Source *builder_source(Builder *builder);

// Readers get ids from these: frames and stacks from the dictionary; processes, threads and tracks
// from the topology.
Dictionary *builder_dictionary(Builder *builder);
Topology *builder_topology(Builder *builder);
Metrics *builder_metrics(Builder *builder);

// For a reader's own sorters and spools.
const SortSpace *builder_space(const Builder *builder);

// Finds or adds a thread, and names it unless `name` is NO_TEXT. Returns 0 on failure.
ThreadId builder_thread(Builder *builder, Value pid, Value tid, Text name, Error *error);

// A track has either calls or other slices, never both. The builder does not sort calls: add them
// in the order of entry, and one track after the other.
bool builder_call(Builder *builder, TrackId track, const Call *call, Error *error);

// Adds a sample with 1 to VALUES_IN_RECORD values. A sample with more metrics takes several calls.
bool builder_sample_values(Builder *builder, const Sample *sample, const SampleValue *values,
                           size_t count, Error *error);

// Adds a sample with a single value, which must be a number.
static inline bool builder_sample(Builder *builder, const Sample *sample, MetricId metric,
                                  Value value, Error *error) {
  return builder_sample_values(builder, sample, &(SampleValue){metric, number_of(value)}, 1, error);
}

// Call this before the first sample to promise that samples arrive sorted by thread and then by
// time, with NO_TIME first. The builder then skips sorting them.
void builder_expect_sorted_samples(Builder *builder);

// Adds many samples at once, which is faster. Requires builder_expect_sorted_samples.
bool builder_sample_series(Builder *builder, const SampleSeries *series, Error *error);

// Stores a strict JSON object as labels, which samples may share. Returns 0 on failure.
DetailsId builder_labels(Builder *builder, Text json, Error *error);

// `ts` may be NO_TIME, and `stack` 0.
bool builder_allocation(Builder *builder, int64_t ts, StackId stack, const Allocation *allocation,
                        Error *error);

// Adds many allocations and frees at once, which is much faster. It is for a source that has no
// others, and only one thread: each series must follow the one before in time.
bool builder_allocation_series(Builder *builder, const AllocationSeries *series, Error *error);

// For a source that records a call graph and no stacks.
bool builder_function_total(Builder *builder, FrameId frame, MetricId metric, int64_t self,
                            int64_t total, Error *error);
// For a metric that has no inclusive value, such as the number of times that a function was called.
bool builder_function_count(Builder *builder, FrameId frame, MetricId metric, int64_t count,
                            Error *error);
bool builder_call_edge(Builder *builder, FrameId caller, FrameId callee, MetricId metric,
                       int64_t value, Error *error);
// `frame` has the line. `in_calls` is the inclusive cost of the calls made from it.
bool builder_line_total(Builder *builder, FrameId frame, MetricId metric, int64_t self,
                        int64_t in_calls, Error *error);

// Stores the text of a source file that the input holds.
bool builder_source_file(Builder *builder, Text path, Text text, Error *error);

// `dur` is not negative, and the end fits 64 bits.
bool builder_slice(Builder *builder, TrackId track, const Event *event, int64_t dur, Error *error);

// If `allocation` is not NULL, it is charged to the stack of the slice around the instant.
bool builder_instant(Builder *builder, TrackId track, const Event *event,
                     const Allocation *allocation, Error *error);

// Adds a begin or end event, which the builder pairs with others of the same track.
bool builder_slice_boundary(Builder *builder, TrackId track, const Event *event, BoundaryKind kind,
                            Error *error);

// Adds a begin or end event, which the builder pairs with others of the same `id`.
bool builder_async_boundary(Builder *builder, ProcessId process, MatchId id, const Event *event,
                            BoundaryKind kind, Error *error);

// Like builder_async_boundary, for an operation whose track the file states. Operations that
// overlap get lanes of that track, which must have no other slices. An end may have the track 0.
bool builder_lane_boundary(Builder *builder, TrackId track, MatchKey key, const Event *event,
                           BoundaryKind kind, Error *error);

// Binds a further flow point to the slice of an event that has a `flow` of its own.
bool builder_extra_flow(Builder *builder, const Event *event, const FlowEvent *flow, Error *error);

// Adds a flow point that has no slice of its own. It binds to the enclosing slice or, with
// `takes_next`, to the next slice that starts.
bool builder_flow_point(Builder *builder, TrackId track, const Event *event, bool takes_next,
                        Error *error);

// Leaves out all implied flows, since the file has turned out to state those links itself.
void builder_drop_implied_flows(Builder *builder);

bool builder_counter(Builder *builder, TrackId track, int64_t ts, Value value, Error *error);

bool builder_metadata(Builder *builder, Text key, Value value, Error *error);

// Fails if the import has been cancelled. A reader that keeps working long after the end of its
// input should call this. It is cheap enough to call for every record.
bool builder_check_cancel(Builder *builder, Error *error);

// The last time of the events so far, or INT64_MIN without any.
int64_t builder_last_ts(const Builder *builder);

// Returns true if nothing added so far would be stored as an event or a total.
bool builder_is_empty(const Builder *builder);

// Writes everything that is still pending, including the warnings, and completes the file.
bool builder_finish(Builder *builder, Error *error);

// Accepts NULL.
void builder_destroy(Builder *builder);

#endif
