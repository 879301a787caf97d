#include "support/readers.h"

#include "formats/formats.h"
#include "input/unpack.h"

Text fixture(const char *name) {
  Error error = {0};
  Warnings warnings = WARNINGS_INIT;
  Window plain;
  Stream *packed = memory_stream(read_source_file(format("tests/fixtures/%s", name)), SIZE_MAX);
  if (unpack(packed, &warnings, &plain, &error)) window_fill(&plain, SIZE_MAX, &error);
  ASSERT_OK(&error);
  Buffer *bytes = new_buffer();
  buffer_add(bytes, window_text(&plain));
  buffer_pad(bytes);
  window_close(&plain);
  return buffer_text(bytes);
}

// Returns the text in a query's only cell, or "" for NULL.
static const char *cell(Trace *trace, const char *sql) {
  const char *row = rows(trace, sql);
  return strcmp(row, "[null]") ? format("%.*s", (int)strlen(row) - 4, row + 2) : "";
}

const char *folded(Trace *trace, const char *metric) {
  return cell(
      trace,
      format(
          "WITH RECURSIVE paths(id, path) AS (SELECT 0, NULL UNION ALL"
          " SELECT s.id, coalesce(path || ';', '') || name FROM paths"
          " JOIN stacks s ON coalesce(parent_id, 0) = paths.id JOIN frames f ON f.id = frame_id),"
          " costs(stack_id, value) AS (SELECT stack_id, value FROM stack_totals"
          " JOIN metrics m ON m.id = metric_id WHERE name = '%s' UNION ALL"
          " SELECT stack_id, self_dur FROM slice_totals JOIN tracks t ON t.id = track_id"
          " WHERE kind = 'thread' AND '%s' = 'duration')"
          " SELECT group_concat(line, ', ') FROM (SELECT coalesce(path, '') || ' ' || sum(value)"
          " AS line FROM costs JOIN paths ON id = stack_id GROUP BY path"
          " HAVING sum(value) ORDER BY path)",
          metric, metric));
}

const char *warning_kinds(Trace *trace) {
  return cell(trace, "SELECT group_concat(kind, ' ') FROM (SELECT kind FROM warnings ORDER BY 1)");
}

void check_reader_case_on(Text bytes, const ReaderCase *test) {
  Trace *trace = import(bytes);
  bool is_sql = strchr(test->query, ' ');
  ck_assert_str_eq((is_sql ? rows : folded)(trace, test->query), test->answer);
  ck_assert_str_eq(warning_kinds(trace), test->warnings ? test->warnings : "");
}

void check_reader_case(const ReaderCase *test) {
  check_reader_case_on(*test->input == '@' ? fixture(test->input + 1) : json(test->input), test);
}

Trace *import_in_chunks(Text bytes, size_t chunk_size) {
  Error error = {0};
  Warnings warnings = WARNINGS_INIT;
  Progress progress = {0};
  Window window = window_open(memory_stream(bytes, SIZE_MAX));
  const Format *found = format_detect(&window, &warnings, &error);
  ASSERT_OK(&error);
  uint64_t start = (uint64_t)window_offset(&window);
  window_close(&window);

  const char *path = new_path();
  Builder *builder =
      builder_create(path, (SortSpace){scratch_directory(), 4096}, &warnings, &progress, &error);
  window = window_open(memory_stream(bytes, chunk_size));
  if (window_skip(&window, start, &error) &&
      format_read(found, &(Reading){&window, builder, &warnings, &error, NULL})) {
    builder_finish(builder, &error);
  }
  window_close(&window);
  builder_destroy(builder);
  ASSERT_OK(&error);
  return open_trace(path);
}

static const char *contents(Trace *trace) {
  static const char *const TABLES[] = {"slices",     "samples",  "allocations",     "counters",
                                       "stacks",     "frames",   "functions",       "threads",
                                       "metrics",    "warnings", "function_totals", "call_edges",
                                       "line_totals"};
  Buffer *all = new_buffer();
  for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
    buffer_printf(all, "%s\n", rows(trace, format("SELECT * FROM %s", TABLES[i])));
  }
  return all->data;
}

static Trace *import_or_refuse(Text bytes) {
  Error error = {0};
  Trace *trace = try_import(bytes, DEFAULT_RUN_SIZE, &error);
  ck_assert_msg(trace || error.code == ERROR_BAD_INPUT, "%s", error.message);
  return trace;
}

void check_reader_is_robust(Text bytes, int seed, bool (*may_end_at)(Text start)) {
  enum { ROUNDS = 12, CHANGES = 4 };
  random_seed(seed);
  int64_t size = (int64_t)bytes.size;
  const char *whole = contents(import_in_chunks(bytes, SIZE_MAX));
  REQUIRE(!strcmp(contents(import_in_chunks(bytes, (size_t)(1 + random_below(7)))), whole));
  REQUIRE(!strcmp(contents(import_in_chunks(bytes, (size_t)(1 + random_below(5000)))), whole));

  for (int round = 0; round < ROUNDS; round++) {
    Text start = {bytes.data, (size_t)random_below(size)};
    Trace *cut = import_or_refuse(start);
    ck_assert_msg(!cut || *warning_kinds(cut) || (may_end_at && may_end_at(start)) ||
                      !strcmp(contents(cut), whole),
                  "a cut after %zu bytes is silent", start.size);

    Buffer *damaged = new_buffer();
    buffer_add(damaged, bytes);
    for (int change = 0; change < CHANGES; change++) {
      damaged->data[random_below(size)] =
          (char)(random_below(4) ? bytes.data[random_below(size)] : (char)random_bits());
    }
    import_or_refuse(buffer_text(damaged));
  }
}

bool ends_a_line(Text start) { return start.size && start.data[start.size - 1] == '\n'; }

const char *repeated(const char *part, int count) {
  Buffer *text = new_buffer();
  while (count--) buffer_add(text, text_of(part));
  buffer_pad(text);
  return text->data;
}
