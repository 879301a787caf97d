#include "analysis/timeline/args_search.h"

#include "analysis/timeline/bit_set.h"
#include "input/json/scan.h"
#include "store/tracefile/details_cache.h"
#include "store/tracefile/event_args.h"

Pattern *caseless_pattern(Text text, bool is_whole, Error *error) {
  Buffer source = {0};
  buffer_add(&source, is_whole ? TEXT("(?i)^") : TEXT("(?i)"));
  for (const char *at = text.data; at < text.data + text.size; at++) {
    if (*at && strchr("\\^$.*+?()[]{}|", *at)) buffer_add_char(&source, '\\');
    buffer_add_char(&source, *at);
  }
  if (is_whole) buffer_add_char(&source, '$');
  Pattern *pattern =
      buffer_check(&source, error) ? pattern_create(buffer_text(&source), error) : NULL;
  buffer_free(&source);
  return pattern;
}

static bool compile(ArgsSearch *search, Text text, Error *error) {
  const char *equals = text_find(text, TEXT("="));
  const char *end = text.data + text.size;
  const char *at = text.data + (*text.data == '-');
  while (at < end && is_digit(*at)) at++;
  search->may_be_in_integer = at == end;
  search->part = caseless_pattern(text, false, error);
  if (search->part && equals) {
    search->key = caseless_pattern(text_between(text.data, equals), true, error);
    search->value = caseless_pattern(text_between(equals + 1, end), true, error);
  }
  return !error_occurred(error);
}

// A string's contents, or the JSON of another value, with every escape decoded.
static Text readable(Text json, Buffer *scratch) {
  if (json_is_string(json)) return json_text(json, scratch);
  if (!memchr(json.data, '\\', json.size)) return json;
  scratch->size = 0;
  for (const char *at = json.data; at < json.data + json.size;) {
    uint32_t code_point;
    char bytes[4] = {*at};
    size_t length = *at == '\\' ? json_read_escape(at, &code_point) : 0;
    buffer_append(scratch, bytes, length ? utf8_encode(code_point, bytes) : 1);
    at += max_size(length, 1);
  }
  return buffer_text(scratch);
}

static bool key_matches(ArgsSearch *search, Text key, Error *error) {
  return search->key && pattern_matches(search->key, key, error);
}

static bool value_matches(ArgsSearch *search, Text value, bool has_key, Error *error) {
  return pattern_matches(search->part, value, error) ||
         (has_key && pattern_matches(search->value, value, error));
}

static bool args_match(ArgsSearch *search, Text args, Error *error) {
  Buffer *scratch = &search->text;
  if (!json_is_object(args)) return value_matches(search, readable(args, scratch), false, error);
  for (JsonItems member = json_items(args); json_next_item(&member);) {
    bool has_key = key_matches(search, json_text(member.key, scratch), error);
    if (value_matches(search, readable(member.value, scratch), has_key, error)) return true;
  }
  return false;
}

// Each distinct text of a column is matched once.
static bool match_texts(ArgsSearch *search, DetailsChunk *chunk, size_t number, bool has_key,
                        Error *error) {
  const DetailsColumn *column = BUFFER_ITEMS(DetailsColumn, &chunk->columns) + number;
  search->texts.size = 0;
  for (size_t i = 0; i < BUFFER_COUNT(ColumnText, &column->texts); i++) {
    Text json = details_chunk_text(chunk, number, (int64_t)i * 2 + DETAILS_TEXT_BIT, error);
    if (!json.data) return false;
    bool matches = number == DETAILS_WHOLE_JSON
                       ? args_match(search, json, error)
                       : value_matches(search, readable(json, &search->text), has_key, error);
    if (matches && !bit_set_add(&search->texts, i, error)) return false;
  }
  return !error_occurred(error);
}

static bool match_values(ArgsSearch *search, const DetailsColumn *column, bool has_key,
                         Error *error) {
  const int64_t *values = BUFFER_ITEMS(int64_t, &column->values);
  bool tests_integers = has_key || search->may_be_in_integer;
  bool matches = false;
  search->values.size = 0;
  if (!tests_integers && !search->texts.size) return true;
  for (size_t i = 0; i < BUFFER_COUNT(int64_t, &column->values); i++) {
    if (values[i] & DETAILS_TEXT_BIT) {
      matches = bit_set_has(&search->texts, values[i] >> 1);
    } else if (!tests_integers) {
      continue;
    } else if (!i || values[i] != values[i - 1]) {
      search->text.size = 0;
      buffer_add_int(&search->text, values[i] >> 1);
      matches = value_matches(search, buffer_text(&search->text), has_key, error);
    }
    if (matches && !bit_set_add(&search->values, i, error)) return false;
  }
  return !error_occurred(error);
}

static bool search_column(ArgsSearch *search, DetailsChunk *chunk, size_t number, Error *error) {
  const DetailsColumn *column = details_chunk_column(chunk, number, error);
  bool has_key = number >= DETAILS_FIRST_KEY &&
                 key_matches(search, BUFFER_ITEMS(Text, &chunk->keys)[number], error);
  bool ok = column && match_texts(search, chunk, number, has_key, error) &&
            match_values(search, column, has_key, error);
  for (size_t i = 0; ok && search->values.size && i < chunk->record_count; i++) {
    ChunkRecord record = BUFFER_ITEMS(ChunkRecord, &chunk->records)[i];
    ShapeValues located = BUFFER_ITEMS(ShapeValues, &column->by_shape)[record.shape];
    if (located.is_present && bit_set_has(&search->values, located.first_value + record.rank)) {
      ok = bit_set_add(&search->records, (size_t)chunk->first_id + i, error);
    }
  }
  return ok;
}

static bool search_chunk(ArgsSearch *search, DetailsChunk *chunk, Error *error) {
  if (chunk->first_id < 1 || chunk->first_id > UINT32_MAX) {
    return FAIL_DAMAGED(error, "a chunk of args has an impossible id");
  }
  for (size_t number = DETAILS_WHOLE_JSON; number < chunk->column_count; number++) {
    if (!search_column(search, chunk, number, error)) return false;
  }
  return buffer_check(&search->text, error);
}

bool args_search_run(ArgsSearch *search, Trace *trace, Text text, Progress *progress,
                     Error *error) {
  DetailsCache cache = {0};
  bool ok = compile(search, text, error) && details_cache_open(&cache, trace->db, error);
  DetailsChunk *chunk;
  for (int64_t id = INT64_MAX; ok && (chunk = details_cache_read(&cache, id, error));) {
    ok = search_chunk(search, chunk, error) && progress_update(progress, 0, error);
    id = saturating_subtract(min_int64(id, chunk->first_id), 1);
    details_chunk_destroy(chunk);
  }
  details_cache_close(&cache);
  return !error_occurred(error);
}

bool args_search_matches_slice(ArgsSearch *search, const EventScan *slice, Error *error) {
  bool matches = args_of_slice(slice, &search->json, error) &&
                 args_match(search, buffer_text(&search->json), error);
  return buffer_check(&search->text, error) && matches;
}

void args_search_free(ArgsSearch *search) {
  pattern_destroy(search->part);
  pattern_destroy(search->key);
  pattern_destroy(search->value);
  BUFFERS_FREE(&search->records, &search->text, &search->json, &search->texts, &search->values);
}
