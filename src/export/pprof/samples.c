#include "export/pprof/samples.h"

#include "export/pprof/labels.h"
#include "formats/pprof/pprof.h"
#include "store/tracefile/column_codec.h"
#include "store/tracefile/event_scan.h"

// A protobuf message is limited to 2 GiB, and each location of each sample takes a byte or more.
enum { MAX_FRAMES = INT32_MAX };

// Grouping callers loses their modules and inlining, so it has to save a great deal.
enum { MIN_FRAMES_SAVED = 1 << 27 };

// Sums are written out once they take this many bytes. pprof adds up samples that repeat.
enum { MAX_SUMS_SIZE = 4 << 20 };

typedef struct {
  const ValueColumns *columns;
  const Scope *scope;
  Paths *paths;
  Encoder *encoder;
  LabelWriter labels;
  Buffer is_scanned;  // bool, by column: its values come from the samples, not from its profile
  Buffer by_node;     // PathId
  Buffer by_stack;    // PathId
  Interner metrics;   // int64_t: the columns' metric ids, in order
  PairTable keys;     // pairs of path and labels
  Buffer sums;        // Amount: for each key, one for each column
} Writer;

static bool has_value(const ValueColumns *columns, NodeId node) {
  for (size_t i = 0; i < columns_count(columns); i++) {
    if (profile_self(&columns_at(columns, i)->profile, node) != 0) return true;
  }
  return false;
}

bool sample_list_fit(const ValueColumns *columns, Paths *paths, Buffer *note, Error *error) {
  uint64_t frames = 0;
  uint64_t once_grouped = 0;
  uint32_t deepest = 0;
  if (!call_tree_measure(paths->tree, error)) return false;
  for (NodeId node = 1; node < call_tree_size(paths->tree); node++) {
    uint32_t depth = has_value(columns, node) ? call_tree_depth(paths->tree, node) : 0;
    frames += depth;
    once_grouped += depth / LOCATIONS_IN_GROUP + depth % LOCATIONS_IN_GROUP;
    if (depth > deepest) deepest = depth;
  }
  paths->groups_callers = frames - once_grouped > MIN_FRAMES_SAVED && !paths->is_inverted;
  if (paths->groups_callers) {
    buffer_printf(note,
                  "; stacks are up to %u deep, so callers share a location in groups of %d, which "
                  "pprof shows as inlined",
                  deepest, LOCATIONS_IN_GROUP);
  }
  return (paths->groups_callers ? once_grouped : frames) <= MAX_FRAMES ||
         FAIL(error, ERROR_USAGE,
              "pprof repeats the whole stack in each sample, and these stacks are up to %u deep: "
              "their %llu frames exceed the format's limit of 2 GiB. Select less, for example with "
              "hide or a time range, or export speedscope, chrome or sqlite",
              deepest, (unsigned long long)frames);
}

static bool write_sample(Writer *writer, PathId path, DetailsId labels, const Amount *sums) {
  Encoder *encoder = writer->encoder;
  bool is_zero = true;
  for (size_t i = 0; i < columns_count(writer->columns); i++) {
    int64_t value = amount_as_integer(sums[i] / (Amount)columns_at(writer->columns, i)->factor);
    encode_varint(&encoder->inner, (uint64_t)value);
    is_zero &= !value;
  }
  if (is_zero) {
    encoder->inner.size = 0;
    return buffer_check(&encoder->inner, encoder->error);
  }
  output_note_data(encoder->output);
  encode_bytes(&encoder->message, PPROF_SAMPLE_LOCATION,
               paths_encode(writer->paths, path, encoder->error));
  encode_message(&encoder->message, PPROF_SAMPLE_VALUE, &encoder->inner);
  return label_writer_add(&writer->labels, labels) && encoder_send_message(encoder, PPROF_SAMPLE);
}

static bool write_sums(Writer *writer) {
  const Amount *sums = BUFFER_ITEMS(Amount, &writer->sums);
  bool ok = true;
  for (uint32_t id = 1; ok && id <= pair_table_count(&writer->keys); id++) {
    Pair key = pair_table_get(&writer->keys, id);
    ok = write_sample(writer, key.first, key.second, sums) &&
         progress_update(writer->scope->progress, 0, writer->encoder->error);
    sums += columns_count(writer->columns);
  }
  pair_table_free(&writer->keys);
  writer->sums.size = 0;
  return ok;
}

static bool add_value(Writer *writer, PathId path, DetailsId labels, size_t column, Amount value) {
  Error *error = writer->encoder->error;
  size_t count = columns_count(writer->columns);
  Pair key = {path, labels};
  // Waiting for a new key keeps the values of one sample together.
  bool is_full = writer->sums.size >= MAX_SUMS_SIZE && !pair_table_find(&writer->keys, key);
  if (is_full && !write_sums(writer)) return false;
  uint32_t id = pair_table_add(&writer->keys, key, error);
  if (!id || !buffer_zero_extend(&writer->sums, id * count * sizeof(Amount)))
    return FAIL_MEMORY(error);
  BUFFER_ITEMS(Amount, &writer->sums)[(id - 1) * count + column] += value;
  return true;
}

static bool is_scanned(const Writer *writer, size_t column) {
  return BUFFER_ITEMS(bool, &writer->is_scanned)[column];
}

static bool add_totals(Writer *writer) {
  for (NodeId node = 0; node < BUFFER_COUNT(PathId, &writer->by_node); node++) {
    PathId path = BUFFER_ITEMS(PathId, &writer->by_node)[node];
    for (size_t i = 0; i < columns_count(writer->columns); i++) {
      Amount value = profile_self(&columns_at(writer->columns, i)->profile, node);
      if (value != 0 && !is_scanned(writer, i) && !add_value(writer, path, 0, i, value))
        return false;
    }
  }
  return true;
}

static bool add_sample(Writer *writer, const EventScan *scan) {
  Error *error = writer->encoder->error;
  int64_t metric = event_column(scan, SAMPLE_METRIC, error);
  uint32_t number = interner_find(&writer->metrics, KEY_OF(metric));
  if (!number || !is_scanned(writer, number - 1)) return !error_occurred(error);
  uint64_t stack = (uint64_t)event_column(scan, SAMPLE_STACK, error);
  if (stack >= BUFFER_COUNT(PathId, &writer->by_stack)) {
    return FAIL_DAMAGED(error, "an event names a stack that is missing");
  }
  PathId path = BUFFER_ITEMS(PathId, &writer->by_stack)[stack];
  DetailsId labels = (DetailsId)event_column(scan, SAMPLE_LABELS, error);
  Value value = number_from_columns(event_column(scan, SAMPLE_VALUE, error),
                                    event_column(scan, SAMPLE_IS_REAL, error));
  return !error_occurred(error) &&
         (path == NO_PATH || add_value(writer, path, labels, number - 1, amount_of(value)));
}

static bool add_samples(Writer *writer) {
  const Scope *scope = writer->scope;
  Error *error = writer->encoder->error;
  EventFilter filter = ALL_EVENTS;
  filter.key = (Bounds){scope->selection->start, saturating_subtract(scope->selection->end, 1)};
  EventScan scan = {0};
  bool ok = event_scan_start(&scan, scope->trace, EVENTS_SAMPLES, filter, error);
  while (ok && scan.block) {
    ok = scope_includes(&scope->threads, scan.block->info->owner)
             ? add_sample(writer, &scan) &&
                   (scan.row || progress_update(scope->progress, 0, error)) &&
                   event_scan_next(&scan, error)
             : event_scan_next_block(&scan, error);
  }
  event_scan_stop(&scan);
  return ok;
}

// Whether the profile is the plain sum of its metric's samples.
static bool is_only_of_samples(const Profile *profile) {
  const Scope *scope = &profile->sides[NEW].scope;
  bool has_slices =
      scope_metric_is(scope, "duration") && scope->trace->indexes[EVENTS_SLICES].event_count;
  return scope->trace->indexes[EVENTS_SAMPLES].event_count && profile->side_count == 1 &&
         profile->sides[NEW].moment == NO_TIME && !has_slices && !scope_is_of_allocations(scope);
}

// Decides where each column's values come from, and makes the paths for them. A profile has neither
// labels nor inlining, so the samples are read if the trace may have those.
static bool prepare(Writer *writer) {
  static const char HAS_DETAILS[] =
      "SELECT EXISTS (SELECT 1 FROM _details) OR EXISTS (SELECT 1 FROM"
      " frames WHERE category = '" PPROF_INLINE_CATEGORY "')";
  Error *error = writer->encoder->error;
  int64_t has_details;
  if (!db_get_integer(writer->scope->trace->db, HAS_DETAILS, &has_details, error)) return false;
  size_t count = columns_count(writer->columns);
  size_t scanned = 0;
  for (size_t i = 0; i < count; i++) {
    const ValueColumn *column = columns_at(writer->columns, i);
    bool scans = has_details && is_only_of_samples(&column->profile);
    BUFFER_PUSH(&writer->is_scanned, scans);
    interner_add(&writer->metrics, KEY_OF(column->metric.id), error);
    scanned += scans;
  }
  return buffer_check(&writer->is_scanned, error) && !error_occurred(error) &&
         (scanned == count || paths_of_nodes(writer->paths, &writer->by_node, error)) &&
         (!scanned || paths_of_stacks(writer->paths, writer->scope, &writer->by_stack, error));
}

bool sample_list_write(const ValueColumns *columns, Paths *paths, Encoder *encoder) {
  const Scope *scope = &columns_at(columns, 0)->profile.sides[NEW].scope;
  Writer writer = {columns, scope, paths, encoder,
                   .labels = {.trace = scope->trace, .encoder = encoder}};
  bool ok = prepare(&writer) && add_totals(&writer) &&
            (!writer.by_stack.size || add_samples(&writer)) && write_sums(&writer);
  label_writer_free(&writer.labels);
  interner_free(&writer.metrics);
  pair_table_free(&writer.keys);
  BUFFERS_FREE(&writer.is_scanned, &writer.by_node, &writer.by_stack, &writer.sums);
  return ok;
}
