#include "store/catalog/entry.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/escape.h"
#include "base/numbers.h"
#include "input/json/scan.h"
#include "input/json/small_json.h"
#include "store/db/db_json.h"
#include "store/tracefile/missing_symbols.h"

// Without the letters that look like digits.
static const char ID_LETTERS[] = "abcdefghjkmnpqrstuvwxyz123456789";

bool trace_id_generate(TraceId *id, Error *error) {
  enum { LETTERS = 23, LETTERS_AND_DIGITS = sizeof ID_LETTERS - 1 };
  unsigned char bytes[TRACE_ID_LENGTH];
  if (getentropy(bytes, sizeof bytes) != 0) return FAIL_ERRNO(error, "cannot make an id");
  for (size_t i = 0; i < TRACE_ID_LENGTH; i++) {
    id->text[i] = ID_LETTERS[bytes[i] % (i ? LETTERS_AND_DIGITS : LETTERS)];  // a letter first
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

bool entry_is_outdated(const Entry *entry) {
  return entry_is_run(entry) && strtoll(entry->fingerprint, NULL, 10) < entry->run_version;
}

const char *trace_state_name(TraceState state) {
  static const char *const NAMES[] = {"queued", "importing", "ready", "failed"};
  return NAMES[state];
}

bool entry_check_name(const char *name, Error *error) {
  static const char WIDE_SPACES[] =
      "\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u200B"
      "\u2028\u2029\u202F\u205F\u3000\uFEFF";
  if (!name) return true;
  Text rest = {name, strnlen(name, NAME_CAPACITY - 1)};  // the part that is stored
  for (size_t size; rest.size; rest = text_after(rest, size)) {
    size = utf8_length(rest);
    bool is_space = (unsigned char)*rest.data <= ' ' ||
                    (size && memmem(WIDE_SPACES, sizeof WIDE_SPACES, rest.data, size));
    if (!is_space) return true;
  }
  return FAIL(error, ERROR_USAGE, "a name cannot be empty or only spaces");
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

static double round_to_four_digits(double number) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.4g", number);
  return strtod(digits, NULL);
}

// Every listing has the summary, so this keeps only the costliest modules.
static bool put_missing_symbols(const Trace *trace, JsonWriter *json, Error *error) {
  enum { MAX_MODULES = 10 };
  MissingSymbols missing;
  bool ok = missing_symbols_find(&missing, trace, error);
  size_t count = ok ? min_size(BUFFER_COUNT(BareModule, &missing.modules), MAX_MODULES) : 0;
  if (count) json_begin_array(json, "missing_symbols");
  for (size_t i = 0; i < count; i++) {
    BareModule module = BUFFER_ITEMS(BareModule, &missing.modules)[i];
    Mapping mapping = mapping_table_get(&missing.mappings, module.mapping_id);
    json_begin_object(json, NULL);
    json_put_text(json, "file", mapping.file);
    json_put_value(json, "build_id", text_value(mapping.build_id));
    json_put_int(json, "addresses", module.addresses);
    json_put_value(json, "metric",
                   missing.metric.size ? text_value(buffer_text(&missing.metric)) : NULL_VALUE);
    json_put_value(json, "self_share", real_value(round_to_four_digits(module.self_share)));
    json_put_value(json, "total_share", real_value(round_to_four_digits(module.total_share)));
    json_end_object(json);
  }
  if (count) json_end_array(json);
  missing_symbols_free(&missing);
  return ok;
}

static bool write_summary(const Trace *trace, Buffer *out, Error *error) {
  static const char OVERVIEW[] =
      "SELECT (SELECT group_concat(DISTINCT format) FROM sources) AS format,"
      " CAST(start_ts AS TEXT) AS start, CAST(end_ts AS TEXT) AS end FROM trace_bounds";
  static const char COUNTS[] =
      "SELECT ?1 AS slices, ?2 AS counters, ?3 AS samples, ?4 AS allocations, ?5 AS flows,"
      " (SELECT count(*) FROM tracks) AS tracks, (SELECT count(*) FROM threads) AS threads,"
      " (SELECT count(*) FROM processes) AS processes, (SELECT count(*) FROM sources) AS sources";
  static const char METRICS[] = "SELECT name, unit FROM metrics ORDER BY is_default DESC, id";
  // One row for each kind of warning, with the offset and message of its first occurrence.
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
  sqlite3 *db = trace->db;
  JsonWriter json = json_writer(out);
  json_begin_object(&json, NULL);
  json_begin_object(&json, "counts");
  bool ok = db_put_first_row(&json, db_prepare(db, COUNTS, counts, COUNT_OF(counts), error), error);
  json_end_object(&json);
  ok = ok && db_put_rows(&json, "metrics", db_prepare(db, METRICS, NO_VALUES, error), error) &&
       db_put_rows(&json, "warnings", db_prepare(db, WARNINGS, NO_VALUES, error), error) &&
       put_missing_symbols(trace, &json, error) &&
       (db_put_first_row(&json, db_prepare(db, OVERVIEW, NO_VALUES, error), error) ||
        FAIL(error, ERROR_DAMAGED_STORE, "the stored trace is damaged: it has no time range"));
  json_end_object(&json);
  return ok && (buffer_pad(out) || FAIL_MEMORY(error));
}

bool entry_summarize(Entry *entry, const char *trace_path, Error *error) {
  buffer_free(&entry->summary);
  Trace *trace = trace_open(trace_path, error);
  if (!trace || !write_summary(trace, &entry->summary, error)) {
    buffer_free(&entry->summary);
  } else if (trace_has_only_source(trace, entry->name, error)) {
    memcpy(entry->source_name, entry->name, sizeof entry->name);
  }
  trace_close(trace);
  return !error_occurred(error);
}

Text entry_parse_json(Text padded) {
  const char *start = json_skip_space(padded.data);
  const char *end = *start == '{' ? json_skip_accepted(start) : NULL;
  bool is_whole = end && json_skip_space(end) == padded.data + padded.size;
  return is_whole ? text_between(start, end) : NO_TEXT;
}

bool entry_set_summary(Entry *entry, Text json, Error *error) {
  Buffer *summary = &entry->summary;
  buffer_free(summary);
  if (!text_starts_with(json, TEXT("{"))) return true;
  bool ok = buffer_reserve(summary, json.size + BUFFER_PADDING) && buffer_add(summary, json) &&
            buffer_pad(summary);
  if (!ok || !entry_parse_json(buffer_text(summary)).data) buffer_free(summary);
  return ok || FAIL_MEMORY(error);
}

DateText entry_created(const Entry *entry) { return date_format(entry->created_ms); }

DateText entry_recorded(const Entry *entry) { return date_format(entry->recorded_ms); }

static void put_from_summary(const Entry *entry, JsonWriter *json, const char *key, Text fallback) {
  Text value = small_json_get(buffer_text(&entry->summary), key);
  json_put_raw(json, key, value.data ? value : fallback);
}

static void put_run_members(const Entry *entry, JsonWriter *json) {
  const RankInfo *info = &entry->rank_info;
  json_put_string(json, "run", *entry->run_id.text ? entry->run_id.text : NULL);
  json_put_value(json, "rank", *entry->run_id.text ? integer_value(info->rank) : NULL_VALUE);
  if (!entry_is_run(entry)) {
    json_put_value(json, "ranks", NULL_VALUE);
    return;
  }
  bool has_steps = info->first_step >= 0;
  json_begin_object(json, "ranks");
  json_put_int(json, "count", entry->rank_count);
  json_put_value(json, "world_size",
                 info->world_size ? integer_value(info->world_size) : NULL_VALUE);
  json_put_value(json, "first_step", has_steps ? integer_value(info->first_step) : NULL_VALUE);
  json_put_value(json, "last_step", has_steps ? integer_value(info->last_step) : NULL_VALUE);
  json_put_int(json, "version", entry->run_version);
  json_end_object(json);
}

void entry_put_members(const Entry *entry, JsonWriter *json) {
  json_put_string(json, "id", entry->id.text);
  json_put_string(json, "name", entry->name);
  tags_put_json(&entry->tags, json, "tags");
  put_from_summary(entry, json, "format", TEXT("null"));
  json_put_string(json, "state", trace_state_name(entry->state));
  json_put_value(json, "progress", real_value(round_to_four_digits(entry->progress)));
  json_put_string(json, "created", entry_created(entry).text);
  json_put_string(json, "recorded", entry_recorded(entry).text);
  if (entry->state == STATE_FAILED) {
    json_put_error(json, "error", &entry->failure);
  } else {
    json_put_value(json, "error", NULL_VALUE);
  }
  put_from_summary(entry, json, "warnings", TEXT("[]"));
  put_from_summary(entry, json, "start", TEXT("null"));
  put_from_summary(entry, json, "end", TEXT("null"));
  put_from_summary(entry, json, "counts", TEXT("null"));
  put_from_summary(entry, json, "metrics", TEXT("[]"));
  put_from_summary(entry, json, "missing_symbols", TEXT("[]"));
  put_run_members(entry, json);
}

void entry_move(Entry *to, Entry *from) {
  entry_clear(to);
  *to = *from;
  *from = (Entry){0};
}

void entry_clear(Entry *entry) {
  buffer_free(&entry->summary);
  *entry = (Entry){0};
}
