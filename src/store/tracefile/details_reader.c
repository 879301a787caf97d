#include "store/tracefile/details_reader.h"

#include <stdlib.h>

#include "store/tracefile/details_cache.h"

struct DetailsReader {
  DetailsCache cache;
};

// A record that has been found.
typedef struct {
  DetailsChunk *chunk;
  ChunkRecord record;
  ArgsOutline outline;
  const uint16_t *columns;  // of its members, if it is split
} FoundRecord;

DetailsReader *details_reader_create(sqlite3 *db, Error *error) {
  DetailsReader *reader = allocate(sizeof *reader, error);
  if (reader && details_cache_open(&reader->cache, db, error)) return reader;
  free(reader);
  return NULL;
}

// Leaves the outline at ARGS_NONE and the chunk NULL for id 0, and on failure.
static inline bool find_record(DetailsReader *reader, int64_t id, FoundRecord *found,
                               Error *error) {
  *found = (FoundRecord){.outline = {ARGS_NONE, 0}};
  if (!id) return true;
  if (!details_cache_seek(&reader->cache, id, error)) return false;
  DetailsChunk *chunk = found->chunk = reader->cache.current.chunk;
  found->record = BUFFER_ITEMS(ChunkRecord, &chunk->records)[id - chunk->first_id];
  const DetailsShape *shape = BUFFER_ITEMS(DetailsShape, &chunk->shapes) + found->record.shape;
  if (!shape->json_count) return true;
  found->columns =
      BUFFER_ITEMS(uint16_t, &chunk->shape_columns) + shape->first_column + shape->time_count;
  found->outline = *found->columns == DETAILS_WHOLE_JSON
                       ? (ArgsOutline){ARGS_WHOLE, 0}
                       : (ArgsOutline){ARGS_SPLIT, shape->json_count};
  return true;
}

static inline ShapeValues shape_values_in(const DetailsColumn *column, ChunkRecord record) {
  return BUFFER_ITEMS(ShapeValues, &column->by_shape)[record.shape];
}

static inline int64_t value_in(const DetailsColumn *column, ChunkRecord record) {
  return BUFFER_ITEMS(int64_t,
                      &column->values)[shape_values_in(column, record).first_value + record.rank];
}

// Leaves `member` unchanged if the record has no value in that column.
static inline bool read_member(const FoundRecord *found, size_t number, ArgsMember *member,
                               Error *error) {
  const DetailsColumn *column = details_chunk_column(found->chunk, number, error);
  if (!column) return false;
  ShapeValues located = shape_values_in(column, found->record);
  if (!located.is_present) return true;
  int64_t value = value_in(column, found->record);
  Text name = BUFFER_ITEMS(Text, &found->chunk->keys)[number];
  if (!(value & DETAILS_TEXT_BIT)) {
    *member = (ArgsMember){MEMBER_INTEGER, located.position, name, value >> 1, NO_TEXT};
    return true;
  }
  Text json = details_chunk_text(found->chunk, number, value, error);
  if (json.data) *member = (ArgsMember){MEMBER_JSON, located.position, name, 0, json};
  return json.data;
}

bool details_outline(DetailsReader *reader, int64_t id, ArgsOutline *outline, Error *error) {
  FoundRecord found;
  bool ok = find_record(reader, id, &found, error);
  *outline = found.outline;
  return ok;
}

static bool read_time(const FoundRecord *found, size_t number, int64_t *time, Error *error) {
  const DetailsColumn *column = details_chunk_column(found->chunk, number, error);
  if (column && shape_values_in(column, found->record).is_present)
    *time = value_in(column, found->record);
  return column;
}

bool details_times(DetailsReader *reader, int64_t id, Details *times, Error *error) {
  *times = (Details){NO_TEXT, NO_TIME, NO_TIME};
  FoundRecord found;
  if (!find_record(reader, id, &found, error)) return false;
  return !found.chunk || (read_time(&found, DETAILS_THREAD_TS, &times->thread_ts, error) &&
                          read_time(&found, DETAILS_THREAD_DUR, &times->thread_dur, error));
}

// Returns 0 if no record of the chunk has the key.
static uint32_t column_named(const DetailsChunk *chunk, Text name) {
  for (uint32_t i = DETAILS_FIRST_KEY; i < chunk->column_count; i++) {
    if (text_equal(BUFFER_ITEMS(Text, &chunk->keys)[i], name)) return i;
  }
  return 0;
}

static inline MemberKind kind_if_not_found(const FoundRecord *found) {
  return found->outline.form == ARGS_WHOLE ? MEMBER_UNKNOWN : MEMBER_ABSENT;
}

bool details_member(DetailsReader *reader, int64_t id, ArgsKey *key, ArgsMember *member,
                    Error *error) {
  FoundRecord found;
  bool ok = find_record(reader, id, &found, error);
  *member = (ArgsMember){.kind = kind_if_not_found(&found)};
  if (found.outline.form != ARGS_SPLIT) return ok;
  if (key->chunk_serial != reader->cache.current.serial) {
    key->chunk_serial = reader->cache.current.serial;
    key->column = column_named(found.chunk, key->name);
  }
  return !key->column || read_member(&found, key->column, member, error);
}

bool details_member_at(DetailsReader *reader, int64_t id, uint32_t position, ArgsMember *member,
                       Error *error) {
  FoundRecord found;
  bool ok = find_record(reader, id, &found, error);
  *member = (ArgsMember){.kind = kind_if_not_found(&found)};
  if (position >= found.outline.member_count) return ok;
  return read_member(&found, found.columns[position], member, error);
}

static inline bool add_value(const FoundRecord *found, size_t number, Buffer *out, Error *error) {
  const DetailsColumn *column = details_chunk_column(found->chunk, number, error);
  if (!column) return false;
  int64_t value = value_in(column, found->record);
  if (!(value & DETAILS_TEXT_BIT)) {
    buffer_add_int(out, value >> 1);
    return true;
  }
  Text json = details_chunk_text(found->chunk, number, value, error);
  buffer_add(out, json);
  return json.data;
}

static inline void add_key(Buffer *out, char separator, Text name) {
  size_t quoted_size = name.size + 2;
  if (!buffer_reserve(out, quoted_size + 2)) return;
  char *at = out->data + out->size;
  out->size += quoted_size + 2;
  at[0] = separator;
  at[1 + quoted_size] = ':';
  memcpy(at + 1, name.data - 1, quoted_size);
}

static bool add_object(const FoundRecord *found, Buffer *out, Error *error) {
  const Text *keys = BUFFER_ITEMS(Text, &found->chunk->keys);
  for (size_t i = 0; i < found->outline.member_count; i++) {
    add_key(out, i ? ',' : '{', keys[found->columns[i]]);
    if (!add_value(found, found->columns[i], out, error)) return false;
  }
  buffer_add_char(out, '}');
  return true;
}

bool details_json(DetailsReader *reader, int64_t id, Buffer *out, Error *error) {
  FoundRecord found;
  out->size = 0;
  bool ok = find_record(reader, id, &found, error);
  if (found.outline.form == ARGS_SPLIT) ok = add_object(&found, out, error);
  if (found.outline.form == ARGS_WHOLE) ok = add_value(&found, DETAILS_WHOLE_JSON, out, error);
  ok = ok && (buffer_pad(out) || FAIL_MEMORY(error));
  if (!ok) out->size = 0;
  return ok;
}

int64_t details_last_id(DetailsReader *reader, Error *error) {
  DetailsChunk *chunk = details_cache_read(&reader->cache, INT64_MAX, error);
  int64_t id = chunk ? saturating_add(chunk->first_id, (int64_t)chunk->record_count - 1) : 0;
  details_chunk_destroy(chunk);
  return id;
}

bool details_verify(DetailsReader *reader, Error *error) {
  for (int64_t id = INT64_MAX; id > 0 && !error_occurred(error);) {
    DetailsChunk *chunk = details_cache_read(&reader->cache, id, error);
    if (!chunk) break;
    if (!chunk->record_count) (void)FAIL_DAMAGED(error, "a chunk of args is empty");
    for (size_t i = 0; i < chunk->column_count && details_chunk_column(chunk, i, error);) i++;
    id = saturating_subtract(min_int64(id, chunk->first_id), 1);
    details_chunk_destroy(chunk);
  }
  return !error_occurred(error);
}

void details_reader_clear(DetailsReader *reader) { details_cache_clear(&reader->cache); }

void details_reader_destroy(DetailsReader *reader) {
  if (!reader) return;
  details_cache_close(&reader->cache);
  free(reader);
}
