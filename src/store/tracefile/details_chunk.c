#include "store/tracefile/details_chunk.h"

#include <stdlib.h>

#include "input/json/scan.h"
#include "input/protobuf.h"
#include "store/tracefile/details.h"

enum {
  MAX_RECORDS = UINT16_MAX + 1,
  MAX_UNPACKED_SIZE = 512 << 20,
  MAX_KEPT_SCRATCH_SIZE = 1 << 20
};

static bool fail_damaged(Error *error) {
  return FAIL_DAMAGED(error, "a chunk of args cannot be decoded");
}

static void count_memory(DetailsChunk *chunk, size_t size) {
  chunk->memory += size;
  chunk->decoder->memory += size;
}

static size_t column_memory(const DetailsColumn *column) {
  return column->by_shape.capacity + column->values.capacity + column->texts.capacity +
         column->bytes.capacity;
}

static void unload_column(DetailsColumn *column) {
  BUFFERS_FREE(&column->by_shape, &column->values, &column->texts, &column->bytes);
}

static bool unpack(Codec *codec, Text frame, Buffer *out, Error *error) {
  // Without this, the padding would double the capacity.
  unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
  if (size <= MAX_UNPACKED_SIZE) buffer_reserve(out, size + BUFFER_PADDING);
  return codec_decompress(codec, frame, MAX_UNPACKED_SIZE, out, error) &&
         (buffer_pad(out) || FAIL_MEMORY(error));
}

// Reads a number that must be below `limit`.
static inline bool take_number(Text *rest, uint64_t limit, uint64_t *number) {
  return protobuf_next_varint(rest, number) && *number < limit;
}

static bool take_bytes(Text *rest, uint64_t size, Text *bytes) {
  if (size > rest->size) return false;
  *bytes = (Text){rest->data, size};
  *rest = text_after(*rest, size);
  return true;
}

static bool take_key(Text *head, Text *key) {
  const char *end = *head->data == '"' ? json_skip_string(head->data) : NULL;
  if (!end) return false;
  *key = text_between(head->data + 1, end - 1);
  *head = text_after(*head, key->size + 2);
  return !memchr(key->data, '\\', key->size);
}

static bool create_columns(DetailsChunk *chunk, size_t count, Error *error) {
  if (!buffer_zero_extend(&chunk->columns, count * sizeof(DetailsColumn)) ||
      !buffer_zero_extend(&chunk->keys, count * sizeof(Text))) {
    return FAIL_MEMORY(error);
  }
  chunk->column_count = count;
  return true;
}

static bool read_columns(DetailsChunk *chunk, Text *head, Error *error) {
  uint64_t count;
  if (!take_number(head, MAX_DETAILS_COLUMNS + 1, &count) || count < DETAILS_FIRST_KEY) {
    return fail_damaged(error);
  }
  if (!create_columns(chunk, count, error)) return false;
  Text frames = buffer_text(&chunk->frames);
  for (size_t i = 0; i < count; i++) {
    DetailsColumn *column = BUFFER_ITEMS(DetailsColumn, &chunk->columns) + i;
    uint64_t code;
    if ((i >= DETAILS_FIRST_KEY && !take_key(head, BUFFER_ITEMS(Text, &chunk->keys) + i)) ||
        !protobuf_next_varint(head, &code)) {
      return fail_damaged(error);
    }
    column->is_framed = code & 1;
    if (!take_bytes(column->is_framed ? &frames : head, code >> 1, &column->stored)) {
      return fail_damaged(error);
    }
  }
  return !frames.size || fail_damaged(error);
}

// Appends a column to the chunk's last shape. False if it is out of place there.
static bool extend_shape(DetailsChunk *chunk, uint16_t column) {
  DetailsShape *shape = BUFFER_LAST(DetailsShape, &chunk->shapes);
  const uint16_t *previous = BUFFER_LAST(uint16_t, &chunk->shape_columns);
  if (shape->time_count + shape->json_count && previous &&
      (*previous == DETAILS_WHOLE_JSON || (column < DETAILS_FIRST_KEY && column <= *previous))) {
    return false;
  }
  shape->time_count += column < DETAILS_WHOLE_JSON;
  shape->json_count += column >= DETAILS_WHOLE_JSON;
  BUFFER_PUSH(&chunk->shape_columns, column);
  return shape->json_count <= MAX_DETAILS_MEMBERS;
}

static bool start_shape(DetailsChunk *chunk, Error *error) {
  DetailsShape shape = {.first_column = (uint32_t)BUFFER_COUNT(uint16_t, &chunk->shape_columns)};
  return BUFFER_PUSH(&chunk->shapes, shape) || FAIL_MEMORY(error);
}

static bool read_shapes(DetailsChunk *chunk, Text *head, Error *error) {
  uint64_t count;
  if (!take_number(head, MAX_RECORDS, &count)) return fail_damaged(error);
  while (count--) {
    uint64_t length;
    if (!protobuf_next_varint(head, &length)) return fail_damaged(error);
    if (!start_shape(chunk, error)) return false;
    for (uint64_t column; length--;) {
      if (!take_number(head, chunk->column_count, &column) ||
          !extend_shape(chunk, (uint16_t)column)) {
        return fail_damaged(error);
      }
      if (!buffer_check(&chunk->shape_columns, error)) return false;
    }
  }
  return true;
}

static bool read_records(DetailsChunk *chunk, Text head, Error *error) {
  uint64_t count;
  if (!take_number(&head, MAX_RECORDS, &count)) return fail_damaged(error);
  if (!buffer_zero_extend(&chunk->records, count * sizeof(ChunkRecord))) return FAIL_MEMORY(error);
  ChunkRecord *records = BUFFER_ITEMS(ChunkRecord, &chunk->records);
  DetailsShape *shapes = BUFFER_ITEMS(DetailsShape, &chunk->shapes);
  size_t shape_count = BUFFER_COUNT(DetailsShape, &chunk->shapes);
  for (size_t i = 0; i < count; i++) {
    uint64_t shape;
    if (!take_number(&head, shape_count, &shape)) return fail_damaged(error);
    records[i] = (ChunkRecord){(uint16_t)shape, (uint16_t)shapes[shape].record_count++};
  }
  return !head.size || fail_damaged(error);
}

// Fills the column's `by_shape`, and makes room for its values.
static bool locate_shapes(const DetailsChunk *chunk, size_t number, DetailsColumn *column) {
  size_t shape_count = BUFFER_COUNT(DetailsShape, &chunk->shapes);
  if (!buffer_zero_extend(&column->by_shape, shape_count * sizeof(ShapeValues))) return false;
  const uint16_t *columns = BUFFER_ITEMS(uint16_t, &chunk->shape_columns);
  ShapeValues *by_shape = BUFFER_ITEMS(ShapeValues, &column->by_shape);
  uint32_t value_count = 0;
  for (size_t i = 0; i < shape_count; i++) {
    const DetailsShape *shape = BUFFER_ITEMS(DetailsShape, &chunk->shapes) + i;
    for (int at = 0; at < shape->time_count + shape->json_count; at++) {
      if (columns[shape->first_column + (size_t)at] != number) continue;
      by_shape[i] = (ShapeValues){value_count, (uint16_t)(at - shape->time_count), true};
      value_count += shape->record_count;
      break;
    }
  }
  return buffer_zero_extend(&column->values, value_count * sizeof(int64_t));
}

// Returns the entry of `values` that stands for the text.
static int64_t add_text(DetailsColumn *column, Text json) {
  ColumnText text = {.data = (char *)json.data, .size = (uint32_t)json.size};
  BUFFER_PUSH(&column->texts, text);
  return (int64_t)BUFFER_COUNT(ColumnText, &column->texts) * 2 - 1;
}

static inline bool take_text(DetailsColumn *column, uint64_t code, Text *rest, int64_t *value) {
  if (code >> 1) {
    *value = (int64_t)(code - 2);
    return code >> 1 <= BUFFER_COUNT(ColumnText, &column->texts);
  }
  const char *end = memchr(rest->data, '\0', rest->size);
  if (!end) return false;
  *value = add_text(column, text_between(rest->data, end));
  *rest = text_between(end + 1, rest->data + rest->size);
  return true;
}

// The values are stored in the order of the records, and are put in the order of their shapes.
static bool read_values(const DetailsChunk *chunk, size_t number, DetailsColumn *column,
                        Text rest) {
  const ShapeValues *by_shape = BUFFER_ITEMS(ShapeValues, &column->by_shape);
  int64_t *values = BUFFER_ITEMS(int64_t, &column->values);
  const ChunkRecord *record = BUFFER_ITEMS(ChunkRecord, &chunk->records);
  int64_t last = 0;
  for (size_t left = chunk->record_count; left; left--, record++) {
    if (!by_shape[record->shape].is_present) continue;
    int64_t *value = &values[by_shape[record->shape].first_value + record->rank];
    uint64_t code;
    if (!protobuf_next_varint(&rest, &code)) return false;
    if (number < DETAILS_WHOLE_JSON) {
      *value = last = wrapping_add(last, unzigzag(code));
    } else if (code & DETAILS_TEXT_BIT) {
      if (!take_text(column, code, &rest, value)) return false;
    } else {
      if (number == DETAILS_WHOLE_JSON) return false;
      *value = last = wrapping_add(last, unzigzag(code >> 1) * 2);
    }
  }
  return !rest.size;
}

static bool decode_column(DetailsChunk *chunk, size_t number, DetailsColumn *column, Error *error) {
  Text bytes = column->stored;
  if (column->is_framed) {
    if (!unpack(&chunk->decoder->codec, bytes, &column->bytes, error)) return false;
    bytes = buffer_text(&column->bytes);
  }
  if (!locate_shapes(chunk, number, column)) return FAIL_MEMORY(error);
  bool is_read = read_values(chunk, number, column, bytes);
  if (!column->texts.size) buffer_free(&column->bytes);
  return buffer_check(&column->texts, error) && (is_read || fail_damaged(error));
}

bool details_chunk_load(DetailsChunk *chunk, size_t number, Error *error) {
  DetailsColumn *column = BUFFER_ITEMS(DetailsColumn, &chunk->columns) + number;
  column->is_loaded = decode_column(chunk, number, column, error);
  if (!column->is_loaded) unload_column(column);
  count_memory(chunk, column_memory(column));
  return column->is_loaded;
}

// In a chunk of rows, a shape's number has a bit for each column that it includes. Every column has
// a value for every record.
static bool create_row_shapes(DetailsChunk *chunk, Error *error) {
  for (unsigned shape = 0; shape < 1U << DETAILS_FIRST_KEY; shape++) {
    if (!start_shape(chunk, error)) return false;
    for (int i = 0; i < DETAILS_FIRST_KEY; i++) {
      ShapeValues located = {.is_present = shape >> i & 1};
      if (located.is_present) extend_shape(chunk, (uint16_t)i);
      BUFFER_PUSH(&BUFFER_ITEMS(DetailsColumn, &chunk->columns)[i].by_shape, located);
    }
  }
  return buffer_check(&chunk->shape_columns, error);
}

// Overwrites the start of the row after each text, which has been decoded already.
static void terminate_texts(DetailsColumn *column) {
  ColumnText *texts = BUFFER_ITEMS(ColumnText, &column->texts);
  for (size_t i = 0; i < BUFFER_COUNT(ColumnText, &column->texts); i++)
    texts[i].data[texts[i].size] = '\0';
}

static bool read_rows(DetailsChunk *chunk, Text rows, Error *error) {
  if (!create_columns(chunk, DETAILS_FIRST_KEY, error) || !create_row_shapes(chunk, error)) {
    return false;
  }
  DetailsColumn *columns = BUFFER_ITEMS(DetailsColumn, &chunk->columns);
  Details row;
  for (size_t rank = 0; rank < MAX_RECORDS && details_decode(&rows, &row); rank++) {
    int shape = (row.thread_ts != NO_TIME) << DETAILS_THREAD_TS |
                (row.thread_dur != NO_TIME) << DETAILS_THREAD_DUR |
                (row.json.size > 0) << DETAILS_WHOLE_JSON;
    ChunkRecord record = {(uint16_t)shape, (uint16_t)rank};
    int64_t json = add_text(&columns[DETAILS_WHOLE_JSON], row.json);
    BUFFER_PUSH(&chunk->records, record);
    BUFFER_PUSH(&columns[DETAILS_THREAD_TS].values, row.thread_ts);
    BUFFER_PUSH(&columns[DETAILS_THREAD_DUR].values, row.thread_dur);
    BUFFER_PUSH(&columns[DETAILS_WHOLE_JSON].values, json);
  }
  terminate_texts(&columns[DETAILS_WHOLE_JSON]);
  bool failed = chunk->records.failed;
  for (DetailsColumn *column = columns; column < columns + DETAILS_FIRST_KEY; column++) {
    failed |= column->by_shape.failed || column->values.failed || column->texts.failed;
    column->is_loaded = true;
    count_memory(chunk, column_memory(column));
  }
  return !failed || FAIL_MEMORY(error);
}

static bool read_blob(DetailsChunk *chunk, Text blob, Error *error) {
  size_t size = ZSTD_findFrameCompressedSize(blob.data, blob.size);
  if (ZSTD_isError(size)) return fail_damaged(error);
  if (!unpack(&chunk->decoder->codec, (Text){blob.data, size}, &chunk->head, error)) return false;
  Text head = buffer_text(&chunk->head);
  if (!text_starts_with(head, DETAILS_COLUMNS_MARK)) return read_rows(chunk, head, error);
  head = text_after(head, DETAILS_COLUMNS_MARK.size);
  return (buffer_add(&chunk->frames, text_after(blob, size)) || FAIL_MEMORY(error)) &&
         read_columns(chunk, &head, error) && read_shapes(chunk, &head, error) &&
         read_records(chunk, head, error);
}

DetailsChunk *details_chunk_open(ChunkDecoder *decoder, int64_t first_id, Text blob, Error *error) {
  DetailsChunk *chunk = allocate(sizeof *chunk, error);
  if (!chunk) return NULL;
  *chunk = (DetailsChunk){.first_id = first_id, .decoder = decoder};
  if (!read_blob(chunk, blob, error)) {
    details_chunk_destroy(chunk);
    return NULL;
  }
  chunk->record_count = BUFFER_COUNT(ChunkRecord, &chunk->records);
  count_memory(chunk, sizeof *chunk + chunk->records.capacity + chunk->shapes.capacity +
                          chunk->shape_columns.capacity + chunk->columns.capacity +
                          chunk->keys.capacity + chunk->head.capacity + chunk->frames.capacity);
  return chunk;
}

bool details_chunk_check(DetailsChunk *chunk, size_t number, ColumnText *text, Error *error) {
  const char *end = number == DETAILS_WHOLE_JSON ? json_skip_accepted(text->data)
                                                 : json_skip_accepted_item(text->data);
  if (end != text->data + text->size) return FAIL_DAMAGED(error, "an event's args are not JSON");
  Buffer *compact = &chunk->decoder->scratch;
  compact->size = 0;
  json_minify((Text){text->data, text->size}, compact);
  text->is_checked = buffer_check(compact, error);
  if (text->is_checked) {
    text->size = (uint32_t)compact->size;
    memcpy(text->data, compact->data, text->size);
    text->data[text->size] = '\0';
  }
  if (compact->failed || compact->size > MAX_KEPT_SCRATCH_SIZE) buffer_free(compact);
  return text->is_checked;
}

void details_chunk_destroy(DetailsChunk *chunk) {
  if (!chunk) return;
  chunk->decoder->memory -= chunk->memory;
  for (size_t i = 0; i < chunk->column_count; i++) {
    unload_column(BUFFER_ITEMS(DetailsColumn, &chunk->columns) + i);
  }
  BUFFERS_FREE(&chunk->records, &chunk->shapes, &chunk->shape_columns, &chunk->columns,
               &chunk->keys, &chunk->head, &chunk->frames);
  free(chunk);
}
