#include "store/tracefile/trace_writer.h"

#include <stdlib.h>

#include "base/background.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/write_behind.h"
#include "store/db/row_batch.h"
#include "store/tracefile/details_encoder.h"
#include "store/tracefile/packed_sql.h"
#include "store/tracefile/packed_writer.h"

enum { QUEUED_TASKS = 8, ROW_BATCH_SIZE = 192 << 10 };

typedef struct {
  TraceWriter *writer;
  DetailsId first_id;
  Buffer records;
} PendingDetails;

typedef struct {
  TraceWriter *writer;
  RowBatch batch;
} PendingRows;

struct TraceWriter {
  Background *background;
  PendingBlock *blocks[EVENT_KIND_COUNT];  // being filled, or NULL
  int64_t counts[EVENT_KIND_COUNT];
  PendingBlock *sent[QUEUED_TASKS];  // ring of the blocks submitted last, or NULL
  size_t sent_count;
  PendingBlock *spare;      // already stored and free for reuse, or NULL
  PendingDetails *details;  // being filled, or NULL
  DetailsId details_count;
  PendingRows *rows;  // being filled, or NULL
  PackedWriter packed;
  Codec codec;  // for packing blocks on the caller's thread

  // Only the background thread may use this while it has tasks.
  struct {
    char padding[64];  // keeps the two threads off the same cache line
    sqlite3 *db;
    Inserter inserter;
    WriteBehind write_behind;
    BlockWriter blocks;
  } worker;
};

// Submits a task that holds `size` bytes. If that is far above `usual_size`, this waits for the
// task, so that large ones cannot pile up in the queue.
static bool submit_sized(TraceWriter *writer, BackgroundTask task, void *argument, size_t size,
                         size_t usual_size, Error *error) {
  return background_submit(writer->background, task, argument, error) &&
         (size <= 4 * usual_size || background_wait(writer->background, error));
}

static void free_rows(PendingRows *rows) {
  if (rows) row_batch_free(&rows->batch);
  free(rows);
}

static bool store_rows(void *argument, Error *error) {
  PendingRows *rows = argument;
  bool ok = row_batch_insert(&rows->batch, &rows->writer->worker.inserter, error);
  write_behind_catch_up(&rows->writer->worker.write_behind);
  free_rows(rows);
  return ok;
}

static bool flush_rows(TraceWriter *writer, Error *error) {
  PendingRows *rows = writer->rows;
  writer->rows = NULL;
  return !rows || submit_sized(writer, store_rows, rows, row_batch_size(&rows->batch),
                               ROW_BATCH_SIZE, error);
}

bool trace_writer_insert(TraceWriter *writer, StoredRow row, Error *error) {
  if (error_occurred(error)) return false;
  const StoredTable *table = &SCHEMA[row.table];
  if (table->storage == STORE_PACKED) return packed_writer_add(&writer->packed, row, error);
  const RowBatch *batch = writer->rows ? &writer->rows->batch : NULL;
  if (!batch || batch->table != table->name || row_batch_size(batch) >= ROW_BATCH_SIZE) {
    if (!flush_rows(writer, error) || !(writer->rows = allocate(sizeof(PendingRows), error))) {
      return false;
    }
    *writer->rows = (PendingRows){writer, {.table = table->name, .columns = table->column_count}};
  }
  return row_batch_add(&writer->rows->batch, row.values, error);
}

bool trace_writer_insert_integers(TraceWriter *writer, StoredTableId table,
                                  const int64_t *const *columns, size_t count, Error *error) {
  return !error_occurred(error) &&
         packed_writer_add_integers(&writer->packed, table, columns, count, error);
}

bool trace_writer_add_warnings(TraceWriter *writer, Warnings *warnings, int64_t source,
                               Error *error) {
  bool ok = true;
  for (WarningKind kind = 0; ok && kind < WARNING_KIND_COUNT; kind++) {
    WarningTally tally = warnings_tally(warnings, kind);
    if (!tally.count) continue;
    StoredRow row = STORED_ROW(
        warnings, .kind = string_value(warning_name(kind)), .count = integer_value(tally.count),
        .first_offset = integer_value(tally.first_offset),
        .message = string_value(warnings_describe(warnings, kind)), .source_id = id_value(source));
    ok = trace_writer_insert(writer, row, error);
  }
  return ok;
}

static bool store_block(void *block, Error *error) { return pending_block_store(block, error); }

static bool flush_block(TraceWriter *writer, EventKind kind, Error *error) {
  PendingBlock *block = writer->blocks[kind];
  if (!block) return true;
  // Samples have no summary, so transforming them here keeps their rows in this core's cache.
  BlockStage stage = kind == EVENTS_SAMPLES ? BLOCK_TRANSFORMED : BLOCK_RAW;
  if (background_is_full(writer->background)) stage = BLOCK_COMPRESSED;  // help, do not wait
  if (!pending_block_pack(block, stage, &writer->codec, error)) return false;
  writer->blocks[kind] = NULL;
  bool ok = background_submit(writer->background, store_block, block, error);
  // The queue had room for this block, so the oldest in the ring has been stored and can be reused.
  PendingBlock **oldest = &writer->sent[writer->sent_count++ % QUEUED_TASKS];
  pending_block_destroy(writer->spare);
  writer->spare = *oldest;
  *oldest = block;
  return ok;
}

static PendingBlock *start_block(TraceWriter *writer, EventKind kind, uint32_t owner,
                                 Error *error) {
  if (!flush_block(writer, kind, error)) return NULL;
  PendingBlock *block =
      writer->spare ? writer->spare : pending_block_create(&writer->worker.blocks, error);
  writer->spare = NULL;
  if (!block) return NULL;
  block->kind = kind;
  block->owner = owner;
  block->first_id = writer->counts[kind] + 1;
  block->count = 0;
  block->stage = BLOCK_RAW;
  return writer->blocks[kind] = block;
}

static inline PendingBlock *block_with_room(TraceWriter *writer, EventKind kind, uint32_t owner,
                                            Error *error) {
  PendingBlock *block = writer->blocks[kind];
  bool fits = block && block->owner == owner && block->count < BLOCK_ROWS;
  return fits ? block : start_block(writer, kind, owner, error);
}

int64_t trace_writer_add(TraceWriter *writer, EventKind kind, uint32_t owner, const int64_t *row,
                         Error *error) {
  PendingBlock *block = block_with_room(writer, kind, owner, error);
  if (!block) return 0;
  size_t at = block->count++;
  for (size_t column = 0, count = input_column_count(kind); column < count; column++) {
    block->columns[column][at] = row[column];
  }
  return ++writer->counts[kind];
}

bool trace_writer_add_batch(TraceWriter *writer, EventKind kind, uint32_t owner,
                            const EventBatch *batch, Error *error) {
  for (size_t done = 0; done < batch->count;) {
    PendingBlock *block = block_with_room(writer, kind, owner, error);
    if (!block) return false;
    size_t rows = min_size(batch->count - done, BLOCK_ROWS - block->count);
    for (size_t column = 0, count = input_column_count(kind); column < count; column++) {
      memcpy(block->columns[column] + block->count, batch->columns[column] + done,
             rows * sizeof(int64_t));
    }
    block->count += rows;
    writer->counts[kind] += (int64_t)rows;
    done += rows;
  }
  return true;
}

static void free_details(PendingDetails *details) {
  if (details) buffer_free(&details->records);
  free(details);
}

static bool store_details(void *argument, Error *error) {
  PendingDetails *details = argument;
  TraceWriter *writer = details->writer;
  BlockWriter *blocks = &writer->worker.blocks;
  bool ok =
      (buffer_pad(&details->records) || FAIL_MEMORY(error)) &&
      details_encode_chunk(&blocks->codec, buffer_text(&details->records), &blocks->blob, error) &&
      schema_insert(blocks->inserter,
                    STORED_ROW(_details, .first_id = id_value(details->first_id),
                               .data = blob_value(buffer_text(&blocks->blob))),
                    error);
  write_behind_catch_up(&writer->worker.write_behind);
  free_details(details);
  return ok;
}

static bool flush_details(TraceWriter *writer, Error *error) {
  PendingDetails *details = writer->details;
  writer->details = NULL;
  return !details || submit_sized(writer, store_details, details, details->records.size,
                                  DETAILS_BATCH_SIZE, error);
}

DetailsId trace_writer_add_details(TraceWriter *writer, const Details *details, Error *error) {
  if (writer->details_count == UINT32_MAX) {
    return FAIL(error, ERROR_TOO_LARGE, "more than %u events have args", UINT32_MAX);
  }
  if (!writer->details) {
    if (!(writer->details = allocate(sizeof *writer->details, error))) return 0;
    *writer->details = (PendingDetails){.writer = writer, .first_id = writer->details_count + 1};
    buffer_reserve(&writer->details->records, DETAILS_BATCH_SIZE + DETAILS_BATCH_SIZE / 16);
  }
  Buffer *records = &writer->details->records;
  details_encode(details, records);
  if (!buffer_check(records, error)) return 0;
  DetailsId id = ++writer->details_count;
  bool is_full = records->size >= DETAILS_BATCH_SIZE ||
                 id - writer->details->first_id + 1 == MAX_DETAILS_BATCH_RECORDS;
  return !is_full || flush_details(writer, error) ? id : 0;
}

static bool create_tables(sqlite3 *db, Error *error) {
  Path pragmas = path_format("PRAGMA application_id = %d; PRAGMA user_version = %d",
                             TRACE_APPLICATION_ID, TRACE_FORMAT_VERSION);
  bool ok = db_exec(db, pragmas.text, error) && packed_sql_register(db, (PackedOptions){0}, error);
  for (StoredTableId table = 0; ok && table < STORED_TABLE_COUNT; table++) {
    ok = SCHEMA[table].storage == STORE_PACKED ? packed_sql_create_table(db, table, error)
                                               : schema_create_table(db, table, error);
  }
  return ok;
}

static bool create_file(TraceWriter *writer, const char *path, Error *error) {
  // No journal is needed: an unfinished file is discarded, not rolled back.
  static const char SETTINGS[] =
      "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
      "PRAGMA locking_mode = EXCLUSIVE; BEGIN";
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  sqlite3 *db = writer->worker.db = writer->worker.inserter.db = db_open(path, flags, error);
  writer->worker.write_behind = write_behind_open(path);
  return db && db_exec(db, SETTINGS, error) && create_tables(db, error) &&
         block_writer_open(&writer->worker.blocks, &writer->worker.inserter,
                           &writer->worker.write_behind, error);
}

TraceWriter *trace_writer_create(const char *path, Error *error) {
  TraceWriter *writer = allocate(sizeof *writer, error);
  if (!writer) return NULL;
  if (create_file(writer, path, error) &&
      (writer->background = background_create(QUEUED_TASKS, error))) {
    writer->packed = (PackedWriter){writer->background, .file = &writer->worker.blocks};
    return writer;
  }
  trace_writer_destroy(writer);
  return NULL;
}

// Large pages are faster to write and read, but every table takes at least one.
static bool shrink_small_file(sqlite3 *db, Error *error) {
  enum { MAX_SMALL_FILE_PAGES = 64 };
  int64_t pages;
  return db_get_integer(db, "PRAGMA page_count", &pages, error) &&
         (pages > MAX_SMALL_FILE_PAGES ||
          db_exec(db, "PRAGMA temp_store = MEMORY; PRAGMA page_size = 1024; VACUUM", error));
}

bool trace_writer_finish(TraceWriter *writer, int64_t first_ts, int64_t last_ts, Error *error) {
  if (first_ts > last_ts) first_ts = last_ts = NO_TIME;
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    if (!flush_block(writer, (EventKind)kind, error)) return false;
  }
  StoredRow bounds =
      STORED_ROW(trace_bounds, .start_ts = time_value(first_ts), .end_ts = time_value(last_ts));
  return trace_writer_insert(writer, bounds, error) && flush_rows(writer, error) &&
         flush_details(writer, error) && packed_writer_finish(&writer->packed, error) &&
         db_exec(writer->worker.db, "COMMIT", error) && shrink_small_file(writer->worker.db, error);
}

void trace_writer_destroy(TraceWriter *writer) {
  if (!writer) return;
  background_destroy(writer->background);
  for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) pending_block_destroy(writer->blocks[kind]);
  for (size_t i = 0; i < QUEUED_TASKS; i++) pending_block_destroy(writer->sent[i]);
  pending_block_destroy(writer->spare);
  codec_free(&writer->codec);
  free_details(writer->details);
  free_rows(writer->rows);
  packed_writer_free(&writer->packed);

  inserter_free(&writer->worker.inserter);
  block_writer_close(&writer->worker.blocks);
  sqlite3_close(writer->worker.db);
  write_behind_close(&writer->worker.write_behind);
  free(writer);
}
