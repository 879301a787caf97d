// A Record is a row of stored_traces: what ClickHouse knows of a trace under one of its ids.
// Writing one publishes, renames or deletes the trace, since the row with the highest version
// counts.
//
// A Record borrows its texts. Records holds encoded rows: it starts zeroed, and its owner calls
// records_free.
#ifndef TRACED_FLEET_RECORD_H
#define TRACED_FLEET_RECORD_H

#include "analysis/scope.h"
#include "fleet/clickhouse.h"
#include "fleet/copied_tables.h"
#include "fleet/row_binary.h"
#include "store/catalog/entry.h"

// The hash that published keys are made with, so it must never change. It is never 0.
uint64_t content_key(Text contents);

// A RowBinary array, without its length.
typedef struct {
  size_t count;
  Text items;
} EncodedArray;

typedef struct {
  uint64_t trace_key;  // is shared by the ids that one trace has on several servers
  TraceId id;
  uint64_t origin;  // a hash of the name, tags and time that the trace was first published with
  uint64_t version;
  bool is_deleted;
  uint64_t upload;

  Text name;
  EncodedArray tags;
  int64_t recorded_ms;
  int64_t created_ms;
  int64_t serial;
  TraceId run_id;      // of a file in a run
  int64_t rank_count;  // of a run; else 0

  // These describe the upload.
  Text content;  // changes when the trace's file does
  bool has_events;
  Text format;
  Text default_metric;
  EncodedArray metrics;  // see record_next_metric
  EncodedArray units;
  EncodedArray total_rows;
  EncodedArray ranks;  // Int64
  // The numbers of rows let a reader notice that some are lost.
  uint64_t tree_rows;
  uint64_t copied_rows[READ_BACK_COUNT];
  uint64_t peak_rows;  // 0 if a peak is of no use, because some allocations lack a time
  int64_t peak_ts;     // NO_TIME if it has no peak of live bytes
  int64_t step_count;
  double median_step;
  Text summary;  // an Entry's
} Record;

void record_write(const Record *record, Buffer *out);

// Writes the row that deletes it. That keeps only its keys.
void record_write_deletion(const Record *record, Buffer *out);

// The time, or more if that is not above `version`.
uint64_t record_version_after(uint64_t version);

// Sets what a user may change without changing the trace's file. `tags` holds the record's tags.
void record_set_labels(Record *record, const Entry *entry, Buffer *tags);

// Replaces the contents of `entry`.
bool record_to_entry(const Record *record, Entry *entry, Error *error);

typedef struct {
  Text name;
  Text unit;
  uint64_t total_rows;  // without those at the peak
} RecordMetric;

typedef struct {
  RowReader names;
  RowReader units;
  RowReader total_rows;
} MetricReader;

MetricReader record_metrics(const Record *record);

// Returns false after the last.
bool record_next_metric(MetricReader *in, RecordMetric *metric);

// Like profile_find_metric.
bool record_find_metric(const Record *record, Text name, Metric *metric, Error *error);

typedef struct {
  Buffer rows;
  Buffer starts;  // size_t
} Records;

static inline size_t records_count(const Records *records) {
  return BUFFER_COUNT(size_t, &records->starts);
}

// Its texts are valid until `records` grows.
Record records_get(const Records *records, size_t index);

// Puts them in the order of their recording. Equals keep their order.
void records_sort(Records *records);

// `record` must not be one of `records`.
bool records_add(Records *records, const Record *record, Error *error);

// Adds the rows of "SELECT ... FROM " and `rest`, which it frees. Summaries are the bulk of them.
bool records_select(Records *records, ClickHouse *server, Buffer *rest, bool with_summaries,
                    Error *error);

// Adds the records of all the ids, deleted or not, of each trace that has one which meets
// `condition`. It frees that.
bool records_find(Records *records, ClickHouse *server, Buffer *condition, Error *error);

// Leaves it empty and usable.
void records_free(Records *records);

#endif
