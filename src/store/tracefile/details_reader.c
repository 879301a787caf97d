#include "store/tracefile/details_reader.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "input/json/scan.h"
#include "store/tracefile/column_codec.h"

enum { CACHED_CHUNKS = 16 };

typedef struct {
  int64_t first_id;
  uint64_t last_used;
  Buffer bytes;
  Buffer starts;  // uint32_t: where each record is in `bytes`
} Chunk;

typedef struct {
  int64_t id;
  ArgsForm form;
  Buffer json;
  Buffer members;  // ArgsMember
} SplitRecord;

struct DetailsReader {
  SplitRecord records[2];
  size_t latest;
  sqlite3_stmt *select_chunk;
  Codec codec;
  uint64_t clock;
  Chunk chunks[CACHED_CHUNKS];
};

DetailsReader *details_reader_create(sqlite3 *db, Error *error) {
  DetailsReader *reader = allocate(sizeof *reader, error);
  if (!reader) return NULL;
  reader->select_chunk = db_prepare(
      db, "SELECT first_id, data FROM _details WHERE first_id <= ? ORDER BY first_id DESC LIMIT 1",
      NO_VALUES, error);
  if (reader->select_chunk) return reader;
  free(reader);
  return NULL;
}

static bool holds(const Chunk *chunk, int64_t id) {
  return (uint64_t)id - (uint64_t)chunk->first_id < BUFFER_COUNT(uint32_t, &chunk->starts);
}

static bool load_chunk(DetailsReader *reader, Chunk *chunk, int64_t id, Error *error) {
  sqlite3_stmt *select = reader->select_chunk;
  buffer_free(&chunk->starts);
  if (chunk->bytes.failed || chunk->bytes.size > (size_t)4 * DETAILS_CHUNK_SIZE) {
    buffer_free(&chunk->bytes);
  }
  if (db_bind(select, VALUES(integer_value(id)), error) && db_step(select, error) &&
      db_column(select, 1).type == VALUE_BLOB &&
      codec_decompress(&reader->codec, db_column(select, 1).text, MAX_DETAILS_CHUNK_SIZE,
                       &chunk->bytes, error)) {
    if (!buffer_pad(&chunk->bytes)) return FAIL_MEMORY(error);
    chunk->first_id = sqlite3_column_int64(select, 0);
    Text rest = buffer_text(&chunk->bytes);
    Details details;
    for (uint32_t start = 0; details_decode(&rest, &details);) {
      if (!BUFFER_PUSH(&chunk->starts, start)) return FAIL_MEMORY(error);
      start = (uint32_t)(chunk->bytes.size - rest.size);
    }
  }
  return holds(chunk, id) || FAIL_DAMAGED(error, "an event's args are missing");
}

bool details_read(DetailsReader *reader, int64_t id, Details *details, Error *error) {
  *details = (Details){NO_TEXT, NO_TIME, NO_TIME};
  if (!id) return true;
  Chunk *chunk = reader->chunks;
  for (size_t i = 1; i < CACHED_CHUNKS && !holds(chunk, id); i++) {
    Chunk *other = &reader->chunks[i];
    if (holds(other, id) || other->last_used < chunk->last_used) chunk = other;
  }
  if (!holds(chunk, id) && !load_chunk(reader, chunk, id, error)) return false;
  chunk->last_used = ++reader->clock;
  uint32_t start = BUFFER_ITEMS(uint32_t, &chunk->starts)[id - chunk->first_id];
  Text record = text_after(buffer_text(&chunk->bytes), start);
  return details_decode(&record, details);
}

static const ArgsMember *find_member(const SplitRecord *record, Text name) {
  const ArgsMember *members = BUFFER_ITEMS(ArgsMember, &record->members);
  for (size_t i = 0; i < BUFFER_COUNT(ArgsMember, &record->members); i++) {
    if (text_equal(members[i].name, name)) return &members[i];
  }
  return NULL;
}

static ArgsForm split(SplitRecord *record) {
  enum { MAX_MEMBERS = 64 };
  if (!json_is_object(buffer_text(&record->json))) return ARGS_WHOLE;
  uint32_t position = 0;
  for (JsonItems item = json_items(buffer_text(&record->json)); json_next_item(&item);) {
    Text name = {item.key.data + 1, item.key.size - 2};
    if (position == MAX_MEMBERS || memchr(name.data, '\\', name.size) ||
        find_member(record, name)) {
      return ARGS_WHOLE;
    }
    ArgsMember member = {MEMBER_JSON, position++, name, 0, item.value};
    if (*item.value.data != '-' && text_to_int64(item.value, &member.integer)) {
      member.kind = MEMBER_INTEGER;
      member.json = NO_TEXT;
    }
    BUFFER_PUSH(&record->members, member);
  }
  return ARGS_SPLIT;
}

static const SplitRecord *find_record(DetailsReader *reader, int64_t id, Error *error) {
  if (reader->records[reader->latest].id != id) reader->latest ^= 1;
  SplitRecord *record = &reader->records[reader->latest];
  if (record->id == id) return record;
  Details details;
  record->id = 0;
  record->form = ARGS_NONE;
  record->json.size = record->members.size = 0;
  if (!details_read(reader, id, &details, error)) return NULL;
  if (details.json.size) {
    buffer_add(&record->json, details.json);
    if (!buffer_pad(&record->json)) return (void)FAIL_MEMORY(error), NULL;
    if (json_skip_accepted(record->json.data) != record->json.data + record->json.size) {
      return (void)FAIL_DAMAGED(error, "an event's args are not JSON"), NULL;
    }
    record->json.size = 0;
    json_minify(details.json, &record->json);
    if (!buffer_pad(&record->json)) return (void)FAIL_MEMORY(error), NULL;
    record->form = split(record);
    if (record->form == ARGS_WHOLE) record->members.size = 0;
  }
  if (!buffer_check(&record->members, error)) return NULL;
  record->id = id;
  return record;
}

bool details_outline(DetailsReader *reader, int64_t id, ArgsOutline *outline, Error *error) {
  const SplitRecord *record = find_record(reader, id, error);
  *outline = (ArgsOutline){ARGS_NONE, 0};
  if (!record) return false;
  *outline = (ArgsOutline){record->form, (uint32_t)BUFFER_COUNT(ArgsMember, &record->members)};
  return true;
}

bool details_times(DetailsReader *reader, int64_t id, Details *times, Error *error) {
  bool ok = details_read(reader, id, times, error);
  times->json = NO_TEXT;
  return ok;
}

bool details_member(DetailsReader *reader, int64_t id, ArgsKey *key, ArgsMember *member,
                    Error *error) {
  const SplitRecord *record = find_record(reader, id, error);
  *member = (ArgsMember){.kind = MEMBER_ABSENT};
  if (!record) return false;
  const ArgsMember *found = find_member(record, key->name);
  if (found) *member = *found;
  if (record->form == ARGS_WHOLE) member->kind = MEMBER_UNKNOWN;
  return true;
}

bool details_member_at(DetailsReader *reader, int64_t id, uint32_t position, ArgsMember *member,
                       Error *error) {
  const SplitRecord *record = find_record(reader, id, error);
  *member = (ArgsMember){.kind = MEMBER_ABSENT};
  if (!record) return false;
  if (position < BUFFER_COUNT(ArgsMember, &record->members)) {
    *member = BUFFER_ITEMS(ArgsMember, &record->members)[position];
  }
  if (record->form == ARGS_WHOLE) member->kind = MEMBER_UNKNOWN;
  return true;
}

void details_reader_destroy(DetailsReader *reader) {
  if (!reader) return;
  for (size_t i = 0; i < COUNT_OF(reader->records); i++) {
    BUFFERS_FREE(&reader->records[i].json, &reader->records[i].members);
  }
  for (size_t i = 0; i < CACHED_CHUNKS; i++) {
    buffer_free(&reader->chunks[i].bytes);
    buffer_free(&reader->chunks[i].starts);
  }
  codec_free(&reader->codec);
  sqlite3_finalize(reader->select_chunk);
  free(reader);
}
