#include "store/tracefile/block_reader.h"

#include <stdlib.h>

#include "base/numbers.h"

// The cache exceeds MAX_CACHED_BYTES only while all of its blocks are in use.
enum { MIN_CACHED_BLOCKS = 64, MAX_CACHED_BYTES = 64 << 20, BUCKETS = 4096 };

typedef struct {
  Block *first;
  const BlockInfo *last_evicted;
} BlockBucket;

struct BlockReader {
  sqlite3 *db;
  StackTable *stacks;
  sqlite3_stmt *select_column;
  sqlite3_stmt *select_late_children;
  Codec codec;
  size_t block_count;
  size_t bytes;
  uint64_t misses;
  TAILQ_HEAD(, Block) idle;  // the least recently used first
  BlockBucket buckets[BUCKETS];
};

BlockReader *block_reader_create(sqlite3 *db, StackTable *stacks, Error *error) {
  BlockReader *reader = allocate(sizeof *reader, error);
  if (!reader) return NULL;
  reader->db = db;
  reader->stacks = stacks;
  TAILQ_INIT(&reader->idle);
  reader->select_column =
      db_prepare(db, "SELECT data FROM _columns WHERE id = ?", NO_VALUES, error);
  reader->select_late_children =
      db_prepare(db, "SELECT slice_id, dur FROM _late_children WHERE slice_id BETWEEN ? AND ?",
                 NO_VALUES, error);
  if (!error_occurred(error)) return reader;
  block_reader_destroy(reader);
  return NULL;
}

// The blocks of one kind are neighbours in memory, and so take different buckets.
static BlockBucket *bucket_of(BlockReader *reader, const BlockInfo *info) {
  return &reader->buckets[(uintptr_t)info / sizeof *info % BUCKETS];
}

static Block *evict_oldest(BlockReader *reader) {
  Block *block = TAILQ_FIRST(&reader->idle);
  TAILQ_REMOVE(&reader->idle, block, idle);
  BlockBucket *bucket = bucket_of(reader, block->info);
  Block **link = &bucket->first;
  while (*link != block) link = &(*link)->next_in_bucket;
  *link = block->next_in_bucket;
  bucket->last_evicted = block->info;
  return block;
}

static void free_block(Block *block) {
  block->reader->block_count--;
  block->reader->bytes -= block->bytes;
  for (int column = 0; column < BLOCK_COLUMNS; column++) buffer_free(&block->memory[column]);
  free(block);
}

static void shrink_to(BlockReader *reader, size_t bytes) {
  while (reader->bytes > bytes && reader->block_count > MIN_CACHED_BLOCKS &&
         !TAILQ_EMPTY(&reader->idle)) {
    free_block(evict_oldest(reader));
  }
}

void block_reader_shrink(BlockReader *reader) { shrink_to(reader, 0); }

// A query must not fail because of the cache, so that takes only a part of a memory limit.
static size_t byte_limit(void) {
  enum { PARTS = 8 };
  const Budget *budget = budget_current();
  size_t limit = budget ? (size_t)budget->memory.limit : 0;
  return limit ? min_size(limit / PARTS, MAX_CACHED_BYTES) : MAX_CACHED_BYTES;
}

static void count_bytes(Block *block) {
  block->reader->bytes -= block->bytes;
  block->bytes = sizeof *block;
  for (int column = 0; column < BLOCK_COLUMNS; column++) block->bytes += block->memory[column].size;
  block->reader->bytes += block->bytes;
}

static Block *add_block(BlockReader *reader, EventKind kind, const BlockInfo *info, bool is_seek,
                        Error *error) {
  BlockBucket *bucket = bucket_of(reader, info);
  size_t limit = byte_limit();
  shrink_to(reader, limit);
  bool grows = reader->block_count < MIN_CACHED_BLOCKS || TAILQ_EMPTY(&reader->idle) ||
               (is_seek && bucket->last_evicted == info && reader->bytes < limit);
  Block *block = grows ? allocate(sizeof *block, error) : evict_oldest(reader);
  if (!block) return NULL;
  reader->block_count += grows;
  reader->misses++;
  memset(block->decoded, 0, sizeof block->decoded);
  block->reader = reader;
  block->info = info;
  block->is_slices = kind == EVENTS_SLICES;
  block->users = 1;
  block->next_in_bucket = bucket->first;
  count_bytes(block);
  return bucket->first = block;
}

static Block *use_cached(BlockReader *reader, const BlockInfo *info) {
  Block *block = bucket_of(reader, info)->first;
  while (block && block->info != info) block = block->next_in_bucket;
  if (block && !block->users++) TAILQ_REMOVE(&reader->idle, block, idle);
  return block;
}

Block *block_acquire(BlockReader *reader, EventKind kind, const BlockInfo *info, Error *error) {
  Block *block = use_cached(reader, info);
  return block ? block : add_block(reader, kind, info, false, error);
}

Block *block_seek(BlockReader *reader, EventKind kind, const BlockInfo *info, Error *error) {
  Block *block = use_cached(reader, info);
  return block ? block : add_block(reader, kind, info, true, error);
}

void block_release(Block *block) {
  if (block && !--block->users) TAILQ_INSERT_TAIL(&block->reader->idle, block, idle);
}

uint64_t block_reader_misses(const BlockReader *reader) { return reader->misses; }

// The blob is valid until the next call. It is empty if the column is not stored, and on failure.
static Text find_blob(BlockReader *reader, const BlockInfo *info, int column, Error *error) {
  sqlite3_stmt *select = reader->select_column;
  if (!db_bind(select, VALUES(integer_value(info->id * BLOCK_COLUMNS + column)), error) ||
      !db_step(select, error)) {
    return NO_TEXT;
  }
  Value blob = db_column(select, 0);
  if (blob.type == VALUE_BLOB && blob.text.size) return blob.text;
  (void)FAIL_DAMAGED(error, "a block has no valid size");
  return NO_TEXT;
}

bool block_read_packed(BlockReader *reader, const BlockInfo *info, int column, Buffer *blob,
                       Error *error) {
  blob->size = 0;
  return (buffer_add(blob, find_blob(reader, info, column, error)) || FAIL_MEMORY(error)) &&
         !error_occurred(error);
}

Codec *block_reader_codec(BlockReader *reader) { return &reader->codec; }

bool block_restore(const BlockInfo *info, Text planes, Buffer *values, Error *error) {
  size_t size = info->count * sizeof(int64_t);
  values->size = 0;
  if (!planes.size) return buffer_zero_extend(values, size) || FAIL_MEMORY(error);
  return column_restore(planes, values, error) &&
         (values->size == size || FAIL_DAMAGED(error, "a column has the wrong length"));
}

bool block_unpack(Codec *codec, const BlockInfo *info, Text blob, Buffer *values, Error *error) {
  return column_decompress(codec, blob, &codec->planes, error) &&
         block_restore(info, buffer_text(&codec->planes), values, error);
}

static int64_t *zeroed_column(Block *block, int column, Error *error) {
  Buffer *memory = &block->memory[column];
  memory->size = 0;
  if (buffer_zero_extend(memory, block->info->count * sizeof(int64_t))) {
    return BUFFER_ITEMS(int64_t, memory);
  }
  (void)FAIL_MEMORY(error);
  return NULL;
}

static const int64_t *stored_column(Block *block, int column, Error *error) {
  if (block->decoded[column]) return block->decoded[column];
  Buffer *memory = &block->memory[column];
  Text blob = find_blob(block->reader, block->info, column, error);
  if (error_occurred(error)) return NULL;
  // Columns of zeros are common. Sharing one saves memory, and cache misses in lookups by id.
  static const int64_t ZEROS[BLOCK_ROWS];
  if (!blob.size) return block->decoded[column] = ZEROS;
  if (!block_unpack(&block->reader->codec, block->info, blob, memory, error)) return NULL;
  return block->decoded[column] = BUFFER_ITEMS(int64_t, memory);
}

static const int64_t *slice_stacks(Block *block, Error *error) {
  if (block->decoded[SLICE_STACK]) return block->decoded[SLICE_STACK];
  const int64_t *stacks = stored_column(block, SLICE_STACK, error);
  if (stacks && stack_table_load_ids(block->reader->stacks, stacks, block->info->count, 1, error))
    return stacks;
  return block->decoded[SLICE_STACK] = NULL;
}

static const int64_t *slice_depths(Block *block, Error *error) {
  if (block->decoded[SLICE_DEPTH]) return block->decoded[SLICE_DEPTH];
  const int64_t *stacks = slice_stacks(block, error);
  int64_t *depths = stacks ? zeroed_column(block, SLICE_DEPTH, error) : NULL;
  for (size_t row = 0; depths && row < block->info->count; row++) {
    depths[row] = stack_entry(block->reader->stacks, stacks[row])->depth;
  }
  return block->decoded[SLICE_DEPTH] = depths;
}

// A slice's parent is the nearest shallower slice before it.
static const int64_t *slice_parents(Block *block, Error *error) {
  if (block->decoded[SLICE_PARENT]) return block->decoded[SLICE_PARENT];
  const int64_t *depths = slice_depths(block, error);
  const int64_t *outer = depths ? stored_column(block, SLICE_OUTER_PARENT, error) : NULL;
  int64_t *parents = outer ? zeroed_column(block, SLICE_PARENT, error) : NULL;
  if (!parents) return NULL;
  uint16_t open[BLOCK_ROWS];
  size_t open_count = 0;
  for (size_t row = 0; row < block->info->count; row++) {
    while (open_count && depths[open[open_count - 1]] >= depths[row]) open_count--;
    parents[row] = open_count ? block->info->first_id + open[open_count - 1] : outer[row];
    open[open_count++] = (uint16_t)row;
  }
  return block->decoded[SLICE_PARENT] = parents;
}

static void subtract_child(const BlockInfo *info, int64_t *self_durs, int64_t parent, int64_t dur) {
  uint64_t row = (uint64_t)parent - (uint64_t)info->first_id;
  if (row < info->count) self_durs[row] = saturating_subtract(self_durs[row], dur);
}

static const int64_t *slice_self_durs(Block *block, Error *error) {
  const BlockInfo *info = block->info;
  const int64_t *parents = slice_parents(block, error);
  const int64_t *durs = parents ? stored_column(block, SLICE_DUR, error) : NULL;
  int64_t *self_durs = durs ? zeroed_column(block, SLICE_SELF_DUR, error) : NULL;
  if (!self_durs) return NULL;
  memcpy(self_durs, durs, info->count * sizeof *durs);
  for (size_t row = 0; row < info->count; row++) {
    subtract_child(info, self_durs, parents[row], durs[row]);
  }
  sqlite3_stmt *late = block->reader->select_late_children;
  int64_t last_id = info->first_id + (int64_t)info->count - 1;
  if (!db_bind(late, VALUES(integer_value(info->first_id), integer_value(last_id)), error)) {
    return NULL;
  }
  while (db_step(late, error)) {
    subtract_child(info, self_durs, sqlite3_column_int64(late, 0), sqlite3_column_int64(late, 1));
  }
  return block->decoded[SLICE_SELF_DUR] = error_occurred(error) ? NULL : self_durs;
}

static const int64_t *decode_column(Block *block, int column, Error *error) {
  switch (block->is_slices ? column : KEY_COLUMN) {
    case SLICE_STACK:
      return slice_stacks(block, error);
    case SLICE_DEPTH:
      return slice_depths(block, error);
    case SLICE_PARENT:
      return slice_parents(block, error);
    case SLICE_SELF_DUR:
      return slice_self_durs(block, error);
    default:
      return stored_column(block, column, error);
  }
}

const int64_t *block_decode(Block *block, int column, Error *error) {
  const int64_t *values = decode_column(block, column, error);
  count_bytes(block);
  return values;
}

const Buffer *block_summary(Block *block, int level, Error *error) {
  Buffer *summary = &block->memory[SUMMARY_COLUMN - level];
  summary->size = 0;
  Text blob = find_blob(block->reader, block->info, SUMMARY_COLUMN - level, error);
  if (blob.size) column_decode(&block->reader->codec, blob, summary, error);
  if (error_occurred(error)) return NULL;
  size_t count = block->is_slices ? BUFFER_COUNT(SliceSummary, summary) : 0;
  if (count && !stack_table_load_ids(block->reader->stacks,
                                     &BUFFER_ITEMS(SliceSummary, summary)->longest_stack, count,
                                     sizeof(SliceSummary) / sizeof(int64_t), error)) {
    return NULL;
  }
  return summary;
}

void block_reader_destroy(BlockReader *reader) {
  if (!reader) return;
  for (size_t i = 0; reader->block_count; i++) {
    for (Block *block = reader->buckets[i].first, *next; block; block = next) {
      next = block->next_in_bucket;
      free_block(block);
    }
  }
  codec_free(&reader->codec);
  sqlite3_finalize(reader->select_column);
  sqlite3_finalize(reader->select_late_children);
  free(reader);
}
