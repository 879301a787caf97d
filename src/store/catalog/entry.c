#include "store/catalog/entry.h"

#include <stdio.h>

#include <sys/random.h>
#include <time.h>

#include "base/escape.h"
#include "base/numbers.h"
#include "store/db/db_json.h"
#include "store/tracefile/trace.h"

// Without the letters that look like digits.
static const char ID_LETTERS[] = "abcdefghjkmnpqrstuvwxyz123456789";

bool trace_id_generate(TraceId *id, Error *error) {
  enum { LETTERS = 23, LETTERS_AND_DIGITS = sizeof ID_LETTERS - 1 };
  unsigned char bytes[TRACE_ID_LENGTH];
  if (getentropy(bytes, sizeof bytes) != 0) return FAIL_ERRNO(error, "cannot make an id");
  for (size_t i = 0; i < TRACE_ID_LENGTH; i++) {
    id->text[i] = ID_LETTERS[bytes[i] % (i ? LETTERS_AND_DIGITS : LETTERS)];  // never a number
  }
  id->text[TRACE_ID_LENGTH] = '\0';
  return true;
}

bool trace_id_parse(Text text, TraceId *id) {
  if (text.size != TRACE_ID_LENGTH) return false;
  *id = (TraceId){0};
  memcpy(id->text, text.data, text.size);
  return strspn(id->text, ID_LETTERS) == TRACE_ID_LENGTH;
}

const char *trace_state_name(TraceState state) {
  static const char *const NAMES[] = {"queued", "importing", "ready", "failed"};
  return NAMES[state];
}

void entry_set_name(Entry *entry, Text name) {
  // Room for every byte to be replaced, so that nothing is allocated and nothing can fail.
  enum { MAX_READ = NAME_CAPACITY + 3 };
  char bytes[MAX_READ * (sizeof REPLACEMENT_CHARACTER - 1)];
  Buffer valid = {.data = bytes, .capacity = sizeof bytes};
  escape_invalid_utf8(&valid, (Text){name.data, min_size(name.size, MAX_READ)});
  Text text = buffer_text(&valid);
  size_t size = min_size(text.size, sizeof entry->name - 1);
  while (size < text.size && (text.data[size] & 0xC0) == 0x80) size--;
  snprintf(entry->name, sizeof entry->name, "%.*s", (int)size, text.data);
}

static bool summarize(Entry *entry, const Trace *trace, Error *error) {
  static const char OVERVIEW[] =
      "SELECT (SELECT group_concat(DISTINCT format) FROM sources) AS format,"
      " CAST(start_ts AS TEXT) AS start, CAST(end_ts AS TEXT) AS end FROM trace_bounds";
  static const char COUNTS[] =
      "SELECT ?1 AS slices, ?2 AS counters, ?3 AS samples, ?4 AS allocations, ?5 AS flows,"
      " (SELECT count(*) FROM tracks) AS tracks, (SELECT count(*) FROM threads) AS threads,"
      " (SELECT count(*) FROM processes) AS processes, (SELECT count(*) FROM sources) AS sources";
  static const char METRICS[] = "SELECT name, unit FROM metrics ORDER BY is_default DESC, id";
  // One of each kind, as its first source has it.
  static const char WARNINGS[] =
      "SELECT kind, count, first_offset, message FROM (SELECT min(w.rowid) AS first, kind,"
      " sum(count) AS count, first_offset,"
      " iif((SELECT count(*) FROM sources) > 1, coalesce(name || ': ', ''), '') || message AS "
      "message"
      " FROM warnings w LEFT JOIN sources s ON s.id = source_id GROUP BY kind) ORDER BY first";
  Value counts[EVENTS_FLOWS + 1];
  for (size_t kind = 0; kind < COUNT_OF(counts); kind++) {
    counts[kind] = integer_value(trace->indexes[kind].event_count);
  }
  json_t *overview = db_rows_as_json(trace->db, OVERVIEW, NO_VALUES, error);
  json_t *count_rows = db_rows_as_json(trace->db, COUNTS, counts, COUNT_OF(counts), error);
  json_t *metrics = db_rows_as_json(trace->db, METRICS, NO_VALUES, error);
  json_t *warnings = db_rows_as_json(trace->db, WARNINGS, NO_VALUES, error);

  json_decref(entry->summary);
  entry->summary = json_pack("{s:O, s:o, s:o}", "counts", json_array_get(count_rows, 0), "metrics",
                             metrics, "warnings", warnings);
  if (!json_array_size(overview)) {
    error_set(error, ERROR_DAMAGED_STORE, "the stored trace is damaged: it has no time range");
  } else if (json_object_update(entry->summary, json_array_get(overview, 0)) != 0) {
    (void)FAIL_MEMORY(error);
  }
  json_decref(overview);
  json_decref(count_rows);
  if (trace_has_only_source(trace, entry->name, error)) {
    memcpy(entry->source_name, entry->name, sizeof entry->name);
  }
  return !error_occurred(error);
}

bool entry_summarize(Entry *entry, const char *trace_path, Error *error) {
  Trace *trace = trace_open(trace_path, error);
  bool ok = trace && summarize(entry, trace, error);
  trace_close(trace);
  return ok;
}

json_t *entry_to_json(const Entry *entry) {
  char created[32] = "";
  time_t seconds = entry->created_ms / 1000;
  struct tm utc;
  if (gmtime_r(&seconds, &utc)) strftime(created, sizeof created, "%Y-%m-%dT%H:%M:%SZ", &utc);
  json_t *failure = entry->state == STATE_FAILED ? error_to_json(&entry->failure) : json_null();
  json_t *json =
      json_pack("{s:s, s:s, s:o, s:n, s:s, s:f, s:s, s:o, s:[], s:n, s:n, s:n, s:[]}", "id",
                entry->id.text, "name", entry->name, "tags", tags_to_json(&entry->tags), "format",
                "state", trace_state_name(entry->state), "progress", entry->progress, "created",
                created, "error", failure, "warnings", "start", "end", "counts", "metrics");
  if (!entry->summary || json_object_update(json, entry->summary) == 0) return json;
  json_decref(json);
  return NULL;
}

void entry_copy(Entry *to, const Entry *from) {
  entry_clear(to);
  *to = *from;
  json_incref(to->summary);
}

void entry_clear(Entry *entry) {
  json_decref(entry->summary);
  *entry = (Entry){0};
}
