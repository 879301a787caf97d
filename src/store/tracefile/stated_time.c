#include "store/tracefile/stated_time.h"

#include <stdlib.h>
#include <time.h>

#include "base/date.h"
#include "input/json/small_json.h"
#include "store/tracefile/trace.h"

// Times in this file are Unix nanoseconds, and 0 is none.
static const int64_t MILLISECOND = 1000000;
static const int64_t SECOND = 1000000000;
static const int64_t DAY = 86400 * 1000000000LL;

// Some writers put a monotonic clock or 0 where a date belongs. No machine has been up since 2000.
static bool is_date(int64_t time) {
  const int64_t year_2000 = 946684800 * SECOND;
  const int64_t year_2100 = 4102444800 * SECOND;
  return time >= year_2000 && time < year_2100;
}

// Nothing says which clock a bare timestamp is from, so less is accepted.
static bool is_epoch_timestamp(int64_t ts) {
  const int64_t year_2010 = 1262304000 * SECOND;
  return ts >= year_2010 && ts < date_now_ms() * MILLISECOND + DAY;
}

static int64_t parse_with(const char *format, const char *string) {
  struct tm utc = {0};
  const char *end = strptime(string, format, &utc);
  return end && !*end ? saturating_multiply(timegm(&utc), SECOND) : 0;
}

// Chrome writes UTC without leading zeros. perf writes local time without its zone, which is read
// as UTC, so that the result does not depend on who imports the file.
static int64_t parse_date(const char *string) {
  DateSpan span;
  if (date_parse("", text_of(string), &span, &(Error){0})) {
    return saturating_multiply(span.first_ms, MILLISECOND);
  }
  int64_t time = parse_with("%Y-%m-%d %H:%M:%S", string);
  return time ? time : parse_with("%a %b %d %H:%M:%S %Y", string);
}

static int64_t parse_date_member(Text object, const char *name) {
  char string[64];
  small_json_string(small_json_get(object, name), string, sizeof string);
  return parse_date(string);
}

// The columns of SOURCES.
enum { FIRST_TS, FIRST_LATER_TS, BASE, CLANG, VIZTRACER, CHROME, PERF_REFERENCE, PERF_CAPTURE };

// Timestamps are those of the input, before a merge shifted them.
#define METADATA(key) ", (SELECT value FROM stated WHERE source_id = s.id AND key = '" key "')"
// clang-format off
static const char SOURCES[] =
    "WITH stated AS MATERIALIZED (SELECT * FROM metadata WHERE key IN ('beginningOfTime',"
    "  'viztracer_metadata', 'metadata', 'reference time', 'captured on')),"
    " blocks AS (SELECT source_id, first_key, last_key FROM _blocks b"
    "  JOIN tracks k ON k.id = owner_id WHERE b.kind IN (?1, ?2)"
    "  UNION ALL SELECT source_id, first_key, last_key FROM _blocks b"
    "  JOIN threads t ON t.id = owner_id JOIN processes p ON p.id = process_id"
    "  WHERE b.kind IN (?3, ?4))"
    " SELECT first - clock_shift, later - clock_shift, clock_base"
    METADATA("beginningOfTime") METADATA("viztracer_metadata") METADATA("metadata")
    METADATA("reference time") METADATA("captured on")
    " FROM sources s LEFT JOIN (SELECT source_id, min(nullif(first_key, ?5)) AS first,"
    "  min(CASE WHEN first_key > clock_shift THEN first_key"
    "   WHEN last_key > clock_shift THEN last_key END) AS later"
    "  FROM blocks JOIN sources ON id = source_id GROUP BY source_id) ON source_id = s.id";
// clang-format on

// A few events at time 0, days before the rest, are ones whose time was lost.
static int64_t first_timestamp(sqlite3_stmt *source) {
  int64_t first = sqlite3_column_int64(source, FIRST_TS);
  int64_t later = sqlite3_column_int64(source, FIRST_LATER_TS);
  return first <= 0 && later > DAY ? later : first;
}

static const char *string_at(sqlite3_stmt *source, int column) {
  Text text = db_column_text(source, column);
  return text.data ? text.data : "";
}

static Text object_at(sqlite3_stmt *source, int column, Buffer *padded) {
  padded->size = 0;
  buffer_add(padded, db_column_text(source, column));
  return buffer_pad(padded) ? small_json_parse(buffer_text(padded)) : NO_TEXT;
}

// The time of the source's timestamp 0. It may be long before the recording: PyTorch rounds it down
// to a quarter of a year, and Firefox gives the start of the browser.
static int64_t clock_base(sqlite3_stmt *source, Buffer *scratch) {
  int64_t base = sqlite3_column_int64(source, BASE);
  if (!base) base = saturating_multiply(sqlite3_column_int64(source, CLANG), 1000);
  if (base) return base;
  return small_json_get_integer(object_at(source, VIZTRACER, scratch), "baseTimeNanoseconds");
}

// The time in a header that is not tied to the timestamps.
static int64_t header_time(sqlite3_stmt *source, Buffer *scratch) {
  // With a clock id, perf writes "2025-03-01 14:30:00.25 = 1740839400.25 (TOD) = ...".
  const char *reference = strchr(string_at(source, PERF_REFERENCE), '=');
  if (reference) return saturating_multiply(strtoll(reference + 1, NULL, 10), SECOND);
  Text chrome = object_at(source, CHROME, scratch);
  int64_t time = parse_date_member(chrome, "startTime");
  if (!time) time = parse_date_member(chrome, "trace-capture-datetime");
  return time ? time : parse_date(string_at(source, PERF_CAPTURE));
}

static int64_t time_of_source(sqlite3_stmt *source, Buffer *scratch) {
  int64_t first = first_timestamp(source);
  if (is_epoch_timestamp(first)) return first;
  int64_t base = clock_base(source, scratch);
  return is_date(base) ? saturating_add(base, first) : header_time(source, scratch);
}

bool stated_time_read(const char *path, int64_t *ms, Error *error) {
  Trace *trace = trace_open(path, error);
  sqlite3_stmt *sources =
      trace ? db_prepare(trace->db, SOURCES,
                         VALUES(integer_value(EVENTS_SLICES), integer_value(EVENTS_COUNTERS),
                                integer_value(EVENTS_SAMPLES), integer_value(EVENTS_ALLOCATIONS),
                                integer_value(NO_TIME)),
                         error)
            : NULL;
  Buffer scratch = {0};
  int64_t earliest = INT64_MAX;
  while (trace && db_step(sources, error)) {
    int64_t time = time_of_source(sources, &scratch);
    if (is_date(time)) earliest = min_int64(earliest, time);
    if (sqlite3_errcode(trace->db) == SQLITE_NOMEM) db_fail(trace->db, SQLITE_NOMEM, error);
  }
  bool ok = buffer_check(&scratch, error) && !error_occurred(error);
  if (ok && earliest != INT64_MAX) *ms = earliest / MILLISECOND;
  buffer_free(&scratch);
  sqlite3_finalize(sources);
  trace_close(trace);
  return ok;
}
