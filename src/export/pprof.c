// Exports a gzipped pprof profile, as specified by proto/profile.proto in google/pprof. There is
// one Sample for each call tree node and metric with a self value, and one Location for each item.
#include "export/export.h"

// Field numbers of Profile, ValueType, Sample, Mapping, Location, Line and Function.
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DEFAULT_SAMPLE_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_START_LINE };

typedef struct {
  const Export *export;
  CallTree tree;
  Buffer metrics;  // Metric
  Interner strings;
  Interner modules;
  Interner functions;
  Buffer message;  // the field of Profile that is being encoded
  Buffer inner;    // a nested message or packed array within `message`
  Buffer path;     // ItemId
} Writer;

static void add_varint(Buffer *out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) buffer_add_char(out, (char)(number | 0x80));
  buffer_add_char(out, (char)number);
}

static void add_number(Buffer *out, unsigned field, uint64_t number) {
  if (!number) return;
  add_varint(out, field << 3);
  add_varint(out, number);
}

static void add_bytes(Buffer *out, unsigned field, Text bytes) {
  add_varint(out, field << 3 | 2);
  add_varint(out, bytes.size);
  buffer_add(out, bytes);
}

// Appends `message` as a length-delimited field, and empties it for reuse.
static void add_message(Buffer *out, unsigned field, Buffer *message) {
  add_bytes(out, field, buffer_text(message));
  out->failed |= message->failed;
  message->size = 0;
}

static bool send_message(Writer *writer, unsigned field) {
  Output *output = writer->export->output;
  add_message(&output->pending, field, &writer->message);
  return output_flush_if_full(output, writer->export->error);
}

// The format requires string 0 to be the empty string.
static uint32_t string_index(Writer *writer, Text text) {
  return text.size ? interner_add(&writer->strings, text, writer->export->error) : 0;
}

// Returns the string index of pprof's own name for a metric or unit.
static uint32_t pprof_name_index(Writer *writer, const char *word) {
  static const char *const WORDS[][2] = {
      {"alloc_bytes", "alloc_space"}, {"live_bytes", "inuse_space"}, {"ns", "nanoseconds"}};
  for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
    if (!strcmp(word, WORDS[i][0])) word = WORDS[i][1];
  }
  return string_index(writer, text_of(word));
}

static size_t metric_count(const Writer *writer) { return BUFFER_COUNT(Metric, &writer->metrics); }

// Lists all metrics, unless the request names or implies one. The default metric comes last, as
// pprof expects.
static bool list_metrics(Writer *writer) {
  const AnalysisRequest *analysis = writer->export->analysis;
  const Selection *selection = analysis->selection;
  Error *error = writer->export->error;
  if (!selection->metric.size && !analysis->base && !selection->at_peak &&
      selection->at == NO_TIME) {
    sqlite3_stmt *rows =
        db_prepare(analysis->trace->db,
                   "SELECT id, name, unit FROM metrics ORDER BY is_default, id", NO_VALUES, error);
    while (db_step(rows, error)) {
      Metric metric = metric_in_row(rows, 0);
      BUFFER_PUSH(&writer->metrics, metric);
    }
    sqlite3_finalize(rows);
  }
  // If none was listed, add one without a name, which stands for the selection's metric.
  return (buffer_zero_extend(&writer->metrics, sizeof(Metric)) || FAIL_MEMORY(error)) &&
         buffer_check(&writer->metrics, error) && !error_occurred(error);
}

static bool write_sample(Writer *writer, NodeId node, size_t metric, int64_t value) {
  bool from_leaf = !writer->export->analysis->selection->invert;
  if (!call_tree_path(&writer->tree, node, from_leaf, &writer->path, writer->export->error)) {
    return false;
  }
  for (size_t i = 0; i < BUFFER_COUNT(ItemId, &writer->path); i++) {
    add_varint(&writer->inner, BUFFER_ITEMS(ItemId, &writer->path)[i]);
  }
  add_message(&writer->message, SAMPLE_LOCATIONS, &writer->inner);
  for (size_t i = 0; i < metric_count(writer); i++) {
    add_varint(&writer->inner, i == metric ? (uint64_t)value : 0);
  }
  add_message(&writer->message, SAMPLE_VALUES, &writer->inner);
  return send_message(writer, SAMPLE);
}

// Builds the profile of one metric. An unnamed `metric` is replaced by the one that was used.
static bool tally_metric(Writer *writer, Metric *metric, Profile *profile) {
  const Export *export = writer->export;
  if (!profile_build(profile, export->analysis, text_of(metric->name), &writer->tree,
                     export->error))
    return false;
  *metric = *profile_metric(profile);
  export->note->size = 0;
  profile_summary_text(profile, export->note);
  return profile_check_stacks(profile, export->error);
}

static bool write_samples(Writer *writer) {
  Metric *metrics = BUFFER_ITEMS(Metric, &writer->metrics);
  size_t count = metric_count(writer);
  Buffer memory = {0};
  bool ok =
      buffer_zero_extend(&memory, count * sizeof(Profile)) || FAIL_MEMORY(writer->export->error);
  Profile *profiles = BUFFER_ITEMS(Profile, &memory);
  for (size_t i = 0; ok && i < count; i++) ok = tally_metric(writer, &metrics[i], &profiles[i]);
  for (size_t i = 0; ok && i < count; i++) {
    add_number(&writer->message, TYPE_NAME, pprof_name_index(writer, metrics[i].name));
    add_number(&writer->message, TYPE_UNIT, pprof_name_index(writer, metrics[i].unit));
    ok = send_message(writer, SAMPLE_TYPE);
  }
  for (NodeId node = 0; ok && node < call_tree_size(&writer->tree); node++) {
    for (size_t i = 0; ok && i < count; i++) {
      int64_t value = amount_as_integer(profile_self(&profiles[i], node));
      ok = !value || write_sample(writer, node, i, value);
    }
  }
  for (size_t i = 0; i < BUFFER_COUNT(Profile, &memory); i++) profile_free(&profiles[i]);
  buffer_free(&memory);
  return ok;
}

// pprof merges mappings that look alike, so each gets its own address range.
static uint32_t mapping_id(Writer *writer, Text module) {
  enum { ADDRESS_BITS = 32 };
  if (!module.size) return 0;
  uint32_t known = interner_count(&writer->modules);
  uint32_t id = interner_add(&writer->modules, module, writer->export->error);
  if (id <= known) return id;
  add_number(&writer->message, MAPPING_ID, id);
  add_number(&writer->message, MAPPING_START, (uint64_t)id << ADDRESS_BITS);
  add_number(&writer->message, MAPPING_LIMIT, ((uint64_t)id << ADDRESS_BITS) + 1);
  add_number(&writer->message, MAPPING_FILE, string_index(writer, module));
  add_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
  send_message(writer, MAPPING);
  return id;
}

static uint32_t function_id(Writer *writer, const Frame *frame) {
  const uint32_t key[] = {string_index(writer, frame->name), string_index(writer, frame->file),
                          (uint32_t)frame->start_line};
  uint32_t known = interner_count(&writer->functions);
  uint32_t id = interner_add(&writer->functions, KEY_OF(key), writer->export->error);
  if (id <= known) return id;
  add_number(&writer->message, FUNCTION_ID, id);
  add_number(&writer->message, FUNCTION_NAME, key[0]);
  add_number(&writer->message, FUNCTION_FILE, key[1]);
  add_number(&writer->message, FUNCTION_START_LINE, key[2]);
  send_message(writer, FUNCTION);
  return id;
}

static bool write_location(Writer *writer, ItemId item) {
  Frame frame = item_frame(&writer->tree.items, item);
  uint32_t mapping = mapping_id(writer, frame.module);
  add_number(&writer->inner, LINE_FUNCTION, function_id(writer, &frame));
  add_number(&writer->inner, LINE_NUMBER, (uint64_t)frame.line);
  add_number(&writer->message, LOCATION_ID, item);
  add_number(&writer->message, LOCATION_MAPPING, mapping);
  add_message(&writer->message, LOCATION_LINE, &writer->inner);
  return send_message(writer, LOCATION);
}

static bool write_tables(Writer *writer) {
  bool ok = true;
  for (ItemId item = 1; ok && item <= items_count(&writer->tree.items); item++) {
    ok = write_location(writer, item);
  }
  add_number(&writer->export->output->pending, DEFAULT_SAMPLE_TYPE,
             pprof_name_index(
                 writer, BUFFER_ITEMS(Metric, &writer->metrics)[metric_count(writer) - 1].name));
  for (uint32_t id = 0; ok && id <= interner_count(&writer->strings); id++) {
    buffer_add(&writer->message, interner_key(&writer->strings, id));
    ok = send_message(writer, STRING);
  }
  return ok;
}

bool export_pprof(const Export *export) {
  Grouping by = export->analysis->selection->by;
  Writer writer = {
      export, .tree = profile_tree(export->analysis, by == GROUP_BY_FUNCTION ? GROUP_BY_LINE : by)};
  bool ok = output_compress(export->output, export->error) && list_metrics(&writer) &&
            write_samples(&writer) && write_tables(&writer);
  call_tree_free(&writer.tree);
  interner_free(&writer.strings);
  interner_free(&writer.modules);
  interner_free(&writer.functions);
  BUFFERS_FREE(&writer.metrics, &writer.message, &writer.inner, &writer.path);
  return ok;
}
