// Events of one kind have the same keys in the same order. The orders seen so far form a tree, so
// splitting args mostly means comparing the next bytes with a branch of it.
#include "store/tracefile/details_encoder.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/interner.h"
#include "input/json/number.h"
#include "store/tracefile/details.h"
#include "store/tracefile/details_layout.h"

// These bound the work on args whose keys keep changing, which are then stored whole.
enum { MAX_KEY_NODES = 2048, MAX_BRANCHES = 96 };

// A shorter column shares the head's frame, because one of its own would cost space and time.
enum { MIN_FRAMED_SIZE = 512 };

enum { RECENT_TEXTS = 4096, MAX_VARINT_SIZE = 10 };

// The nodes that every tree starts with. No link leads to them, so a link of 0 means none.
enum { ROOT_NODE, NO_ARGS_NODE, WHOLE_NODE, FIRST_KEY_NODE };

// The keys on the path from the root to a node are those that a record starts with.
typedef struct {
  Text lead;  // all between the previous value and this key's, such as `, "stream": `
  uint16_t column;
  uint16_t parent;
  uint16_t first_child;  // the one that matched last
  uint16_t next_sibling;
  uint16_t child_count;
  uint16_t shapes[2][2];  // of the records that end here, by which times they have; from 1
} KeyNode;

typedef struct {
  Buffer bytes;
  int64_t last_integer;
  uint16_t text_count;
  uint16_t last_text;  // index into `recent`
} ColumnWriter;

typedef struct {
  const char *data;
  uint32_t size;
  uint16_t column;
  uint16_t number;
  uint16_t successor;  // index of the text that last followed this one in its column
} RecentText;

typedef struct {
  uint16_t column;
  uint16_t text_number;  // if the text was predicted, or 0
  int64_t integer;
  Text text;  // NO_TEXT for an integer
} SplitValue;

typedef struct {
  Interner keys;  // with quotes, numbered as their columns are but from 1
  KeyNode nodes[MAX_KEY_NODES];
  uint16_t node_count;
  ColumnWriter columns[MAX_DETAILS_COLUMNS];
  RecentText recent[RECENT_TEXTS];  // by hash; a text that was displaced is stored again
  Buffer shapes;
  uint16_t shape_count;
  Buffer record_shapes;
  size_t record_count;
  SplitValue values[MAX_DETAILS_MEMBERS];  // of the current record
  size_t value_count;
  Error *error;
} ChunkEncoder;

static inline void add_varint(Buffer *out, uint64_t number) {
  if (!buffer_reserve(out, MAX_VARINT_SIZE)) return;
  char *at = out->data + out->size;
  for (; number >= 0x80; number >>= 7) *at++ = (char)(number | 0x80);
  *at++ = (char)number;
  out->size = (size_t)(at - out->data);
}

// Returns 0 if the key cannot follow `parent` in a record that is split.
static uint16_t column_of_key(ChunkEncoder *encoder, Text key, uint16_t parent) {
  if (memchr(key.data, '\\', key.size) ||
      DETAILS_FIRST_KEY + interner_count(&encoder->keys) == MAX_DETAILS_COLUMNS) {
    return 0;
  }
  uint32_t id = interner_add(&encoder->keys, key, encoder->error);
  uint16_t column = id ? (uint16_t)(DETAILS_FIRST_KEY + id - 1) : 0;
  for (; parent != ROOT_NODE; parent = encoder->nodes[parent].parent) {
    if (encoder->nodes[parent].column == column) return 0;
  }
  return column;
}

// Parses the key that follows `at`. Returns 0 if the record has to stay whole.
static uint16_t add_child(ChunkEncoder *encoder, uint16_t parent, const char *at) {
  KeyNode *node = &encoder->nodes[parent];
  if (encoder->node_count == MAX_KEY_NODES || node->child_count == MAX_BRANCHES) return 0;
  const char *key = json_skip_space(at);
  if (*key == ',') key = json_skip_space(key + 1);
  const char *key_end = *key == '"' ? json_skip_string(key) : NULL;
  uint16_t column = key_end ? column_of_key(encoder, text_between(key, key_end), parent) : 0;
  if (!column) return 0;
  const char *value = json_skip_space(json_skip_space(key_end) + 1);
  encoder->nodes[encoder->node_count] = (KeyNode){.lead = text_between(at, value),
                                                  .column = column,
                                                  .parent = parent,
                                                  .next_sibling = node->first_child};
  node->child_count++;
  return node->first_child = encoder->node_count++;
}

// Returns the child whose lead is at `at`, or 0 if the record has to stay whole.
static inline uint16_t find_child(ChunkEncoder *encoder, uint16_t parent, const char *at) {
  uint16_t *first = &encoder->nodes[parent].first_child;
  for (uint16_t *link = first; *link; link = &encoder->nodes[*link].next_sibling) {
    uint16_t child = *link;
    KeyNode *node = &encoder->nodes[child];
    if (!json_has_prefix(at, node->lead.data, node->lead.size)) continue;
    if (link != first) {
      *link = node->next_sibling;
      node->next_sibling = *first;
      *first = child;
    }
    return child;
  }
  return add_child(encoder, parent, at);
}

// Returns the end of an integer that printing would spell the same, or NULL.
static inline const char *take_integer(const char *at, int64_t *integer) {
  bool is_negative = *at == '-';
  if (!is_negative && !is_digit(*at)) return NULL;
  const char *end = json_take_scaled_digits(at + is_negative, 0, integer);
  if (!end || (*end | 0x20) == 'e' || *integer > MAX_DETAILS_INTEGER) return NULL;
  if (is_negative) *integer = -*integer;
  return is_negative && !*integer ? NULL : end;
}

// Programs repeat themselves, so a text is often followed by the same one as last time. That needs
// neither scanning nor hashing. The byte after it is compared too, because a number could go on.
static inline const char *take_predicted_text(ChunkEncoder *encoder, const char *at,
                                              SplitValue *value) {
  ColumnWriter *column = &encoder->columns[value->column];
  uint16_t index = encoder->recent[column->last_text].successor;
  const RecentText *text = &encoder->recent[index];
  value->text_number = 0;
  if (text->column != value->column || !json_has_prefix(at, text->data, text->size + 1))
    return NULL;
  column->last_text = index;
  value->text_number = text->number;
  return at + text->size;
}

static inline const char *take_value(ChunkEncoder *encoder, const char *at, SplitValue *value) {
  const char *end = take_integer(at, &value->integer);
  value->text.data = NULL;
  if (end) return end;
  if ((end = take_predicted_text(encoder, at, value)) || (end = json_find_end(at))) {
    value->text = text_between(at, end);
  }
  return end;
}

// Fills encoder->values, and returns the last key's node. Returns 0 if `object` has to stay whole.
static uint16_t split_object(ChunkEncoder *encoder, Text object) {
  const char *at = object.data + 1;
  const char *end = object.data + object.size - 1;
  while (json_is_space(end[-1])) end--;
  uint16_t node = ROOT_NODE;
  size_t count = 0;
  while (at < end) {
    if (count == MAX_DETAILS_MEMBERS) return 0;
    if (!(node = find_child(encoder, node, at))) return 0;
    SplitValue *value = &encoder->values[count++];
    value->column = encoder->nodes[node].column;
    if (!(at = take_value(encoder, json_skip_space(at + encoder->nodes[node].lead.size), value)))
      return 0;
  }
  encoder->value_count = count;
  return node;
}

static KeyNode *split_args(ChunkEncoder *encoder, Text json) {
  encoder->value_count = 0;
  if (!json.size) return &encoder->nodes[NO_ARGS_NODE];
  uint16_t node = json_is_object(json) ? split_object(encoder, json) : 0;
  if (node) return &encoder->nodes[node];
  encoder->values[0] = (SplitValue){.column = DETAILS_WHOLE_JSON, .text = json};
  encoder->value_count = 1;
  return &encoder->nodes[WHOLE_NODE];
}

static inline uint64_t next_difference(ColumnWriter *column, int64_t integer) {
  uint64_t difference = zigzag(wrapping_subtract(integer, column->last_integer));
  column->last_integer = integer;
  return difference;
}

// Returns the text's number in its column, or 0 if it is new there.
static uint16_t remember_text(ChunkEncoder *encoder, uint16_t column_number, Text text) {
  ColumnWriter *column = &encoder->columns[column_number];
  uint16_t index = (XXH3_64bits(text.data, text.size) + column_number) % RECENT_TEXTS;
  encoder->recent[column->last_text].successor = index;
  column->last_text = index;
  RecentText *recent = &encoder->recent[index];
  if (recent->column == column_number && recent->size == text.size &&
      json_has_prefix(text.data, recent->data, text.size)) {
    return recent->number;
  }
  *recent =
      (RecentText){text.data, (uint32_t)text.size, column_number, ++column->text_count, index};
  return 0;
}

static inline void add_value(ChunkEncoder *encoder, const SplitValue *value) {
  ColumnWriter *column = &encoder->columns[value->column];
  if (!value->text.data) {
    add_varint(&column->bytes, next_difference(column, value->integer) << 1);
    return;
  }
  uint64_t number =
      value->text_number ? value->text_number : remember_text(encoder, value->column, value->text);
  add_varint(&column->bytes, number << 1 | DETAILS_TEXT_BIT);
  if (number) return;
  buffer_add(&column->bytes, value->text);
  buffer_add_char(&column->bytes, '\0');
}

static uint16_t add_shape(ChunkEncoder *encoder, bool has_ts, bool has_dur) {
  add_varint(&encoder->shapes, encoder->value_count + has_ts + has_dur);
  if (has_ts) add_varint(&encoder->shapes, DETAILS_THREAD_TS);
  if (has_dur) add_varint(&encoder->shapes, DETAILS_THREAD_DUR);
  for (size_t i = 0; i < encoder->value_count; i++) {
    add_varint(&encoder->shapes, encoder->values[i].column);
  }
  return ++encoder->shape_count;
}

// Returns whether there is a time.
static inline bool add_time(ColumnWriter *column, int64_t time) {
  if (time != NO_TIME) add_varint(&column->bytes, next_difference(column, time));
  return time != NO_TIME;
}

static void add_record(ChunkEncoder *encoder, const Details *details) {
  bool has_ts = add_time(&encoder->columns[DETAILS_THREAD_TS], details->thread_ts);
  bool has_dur = add_time(&encoder->columns[DETAILS_THREAD_DUR], details->thread_dur);
  uint16_t *shape = &split_args(encoder, details->json)->shapes[has_ts][has_dur];
  if (!*shape) *shape = add_shape(encoder, has_ts, has_dur);
  add_varint(&encoder->record_shapes, *shape - 1U);
  encoder->record_count++;
  for (size_t i = 0; i < encoder->value_count; i++) add_value(encoder, &encoder->values[i]);
}

static size_t column_count(const ChunkEncoder *encoder) {
  return DETAILS_FIRST_KEY + interner_count(&encoder->keys);
}

// Describes a column in `head`, and appends its contents to either `head` or `frames`.
static bool write_column(const ChunkEncoder *encoder, Codec *codec, size_t number, Buffer *head,
                         Buffer *frames) {
  const Buffer *bytes = &encoder->columns[number].bytes;
  if (!buffer_check(bytes, encoder->error)) return false;
  if (number >= DETAILS_FIRST_KEY) {
    buffer_add(head, interner_key(&encoder->keys, (uint32_t)(number - DETAILS_FIRST_KEY + 1)));
  }
  if (bytes->size < MIN_FRAMED_SIZE) {
    add_varint(head, bytes->size << 1);
    buffer_add(head, buffer_text(bytes));
    return true;
  }
  size_t start = frames->size;
  if (!codec_compress(codec, buffer_text(bytes), frames, encoder->error)) return false;
  add_varint(head, (frames->size - start) << 1 | 1);
  return true;
}

static bool write_chunk(const ChunkEncoder *encoder, Codec *codec, Buffer *blob) {
  Error *error = encoder->error;
  Buffer head = {0};
  Buffer frames = {0};
  buffer_add(&head, DETAILS_COLUMNS_MARK);
  add_varint(&head, column_count(encoder));
  bool ok = buffer_check(&encoder->shapes, error) && buffer_check(&encoder->record_shapes, error);
  for (size_t i = 0; ok && i < column_count(encoder); i++) {
    ok = write_column(encoder, codec, i, &head, &frames);
  }
  add_varint(&head, encoder->shape_count);
  buffer_add(&head, buffer_text(&encoder->shapes));
  add_varint(&head, encoder->record_count);
  buffer_add(&head, buffer_text(&encoder->record_shapes));
  blob->size = 0;
  ok = ok && buffer_check(&head, error) && codec_compress(codec, buffer_text(&head), blob, error) &&
       (buffer_add(blob, buffer_text(&frames)) || FAIL_MEMORY(error));
  BUFFERS_FREE(&head, &frames);
  return ok;
}

bool details_encode_chunk(Codec *codec, Text rows, Buffer *blob, Error *error) {
  ChunkEncoder *encoder = allocate(sizeof *encoder, error);
  if (!encoder) return false;
  encoder->node_count = FIRST_KEY_NODE;
  encoder->error = error;
  for (Details details; details_decode(&rows, &details);) add_record(encoder, &details);
  assert(encoder->record_count <= MAX_DETAILS_BATCH_RECORDS);
  bool ok = !error_occurred(error) && write_chunk(encoder, codec, blob);
  for (size_t i = 0; i < column_count(encoder); i++) buffer_free(&encoder->columns[i].bytes);
  BUFFERS_FREE(&encoder->shapes, &encoder->record_shapes);
  interner_free(&encoder->keys);
  free(encoder);
  return ok;
}
