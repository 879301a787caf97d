// What a format's reader feeds. It takes events in any order, and sorts, pairs, nests and stores
// them in bounded memory. It copies whatever text it keeps. The owner calls builder_destroy.
#ifndef TRACED_INGEST_BUILDER_H
#define TRACED_INGEST_BUILDER_H

#include "ingest/allocations.h"
#include "ingest/flows.h"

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

// Borrows all but `path`, the file that it writes.
Builder *builder_create(const char *path, SortSpace space, Warnings *warnings, Progress *progress,
                        Error *error);

// Where readers get processes, threads and tracks, and name them.
Topology *builder_topology(Builder *builder);

// `dur` is not negative, and the end fits 64 bits.
bool builder_slice(Builder *builder, TrackId track, const Event *event, int64_t dur, Error *error);

// With an allocation, that is charged to the stack around the instant.
bool builder_instant(Builder *builder, TrackId track, const Event *event,
                     const Allocation *allocation, Error *error);

bool builder_mark(Builder *builder, TrackId track, const Event *event, MarkKind kind, Error *error);

bool builder_async_mark(Builder *builder, ProcessId process, MatchKey key, const Event *event,
                        MarkKind kind, Error *error);

// The event is only its flow point, which belongs to the slice around it or else to the next one.
bool builder_flow_point(Builder *builder, TrackId track, const Event *event, bool takes_next,
                        Error *error);

bool builder_counter(Builder *builder, TrackId track, int64_t ts, Value value, Error *error);

bool builder_metadata(Builder *builder, Text key, Value value, Error *error);

// Whether nothing so far would become a slice or a counter value.
bool builder_is_empty(const Builder *builder);

// Completes the file, with the warnings so far.
bool builder_finish(Builder *builder, const char *source_name, const char *format, Error *error);

// Accepts NULL.
void builder_destroy(Builder *builder);

#endif
