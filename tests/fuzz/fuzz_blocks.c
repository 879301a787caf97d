// Checksums reject nearly every random change to a stored file. So the input is a list of changes,
// four numbers each, which are applied to a valid trace before its checksums are computed.
#include <stdlib.h>
#include <unistd.h>

#include "base/numbers.h"
#include "exercise.h"
#include "harness.h"
#include "import/convert.h"
#include "store/tracefile/column_codec.h"
#include "targets.h"

enum { MAX_CHANGES = 8, MAX_BLOB_LENGTH = 300 };

typedef enum {
  SET_VALUE,
  SET_BYTE,
  SET_SIZE,
  SET_COMPRESSED_BYTE,
  SET_CELL,
  CHANGE_KINDS
} ChangeKind;

typedef struct {
  ChangeKind kind;
  uint64_t which;     // selects the blob, or the entry of CELLS
  uint64_t position;  // selects the value or byte in the blob, or the row
  int64_t value;
} Change;

typedef struct {
  const char *table;
  const char *column;
} TableColumn;

// The columns that locate blocks or hold ids.
static const TableColumn CELLS[] = {
    {"_blocks", "kind"},
    {"_blocks", "owner_id"},
    {"_blocks", "first_id"},
    {"_blocks", "count"},
    {"_blocks", "first_key"},
    {"_blocks", "last_key"},
    {"_blocks", "latest_end"},
    {"_blocks", "longest_dur"},
    {"_blocks", "id"},
    {"_columns", "id"},
    {"_columns", "data"},
    {"_details", "first_id"},

    {"trace_bounds", "start_ts"},
    {"trace_bounds", "end_ts"},
    {"_pages", "id"},
    {"_packed_tables", "id"},
    {"_packed_tables", "column_count"},
    {"tracks", "thread_id"},
    {"tracks", "overflow_of"},
    {"threads", "process_id"},
};

static const TableColumn BLOBS[] = {
    {"_details", "data"}, {"_columns", "data"},  {"_pages", "numbers"}, {"_columns", "data"},
    {"_pages", "types"},  {"_pages", "numbers"}, {"_pages", "texts"}};

// The codec and the database live for the whole run.
static Codec codec;
static sqlite3 *db;  // each input's changes are rolled back

static void open_valid_trace(void) {
  Buffer events = {0};
  read_file(SOURCE_DIRECTORY "/tests/fuzz/seeds/chrome-events.json", &events);
  read_file(SOURCE_DIRECTORY "/tests/fuzz/seeds/chrome-samples.json", &events);
  Error error = {0};
  Path path = fresh_path("valid");
  Conversion conversion = {.source_name = "valid",
                           .output = path.text,
                           .space = {scratch_directory(), DEFAULT_RUN_SIZE},
                           .progress = &(Progress){0}};
  convert(memory_stream(buffer_text(&events), SIZE_MAX), &conversion, &error);
  db = db_open(path.text, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, &error);
  db_exec(db, "PRAGMA journal_mode = MEMORY; PRAGMA locking_mode = EXCLUSIVE", &error);
  REQUIRE_OK(&error);
  buffer_free(&events);
}

static void set_byte(Buffer *bytes, Change change) {
  if (bytes->size) bytes->data[change.position % bytes->size] = (char)change.value;
}

// Leaves the blob unchanged if an earlier change has made it undecodable.
static void change_blob(Buffer *blob, Change change) {
  Error error = {0};
  Buffer plain = {0};
  if (change.kind == SET_COMPRESSED_BYTE) {
    set_byte(blob, change);
  } else if (change.kind == SET_VALUE) {
    if (column_decode(&codec, buffer_text(blob), &plain, &error) && plain.size) {
      size_t count = BUFFER_COUNT(int64_t, &plain);
      BUFFER_ITEMS(int64_t, &plain)[change.position % count] = change.value;
      column_encode(&codec, BUFFER_ITEMS(int64_t, &plain), count, ENCODING_PLAIN, blob, &error);
    }
  } else if (codec_decompress(&codec, buffer_text(blob), UINT16_MAX, &plain, &error)) {
    if (change.kind == SET_BYTE) {
      set_byte(&plain, change);
    } else if (buffer_zero_extend(&plain, MAX_BLOB_LENGTH)) {
      plain.size = change.position % MAX_BLOB_LENGTH;
    }
    blob->size = 0;
    codec_compress(&codec, buffer_text(&plain), blob, &error);
  }
  buffer_free(&plain);
}

// An SQL expression for the rowid of one of the table's rows.
static Path some_row(const char *table, uint64_t number) {
  return path_format("(SELECT rowid FROM %s LIMIT 1 OFFSET %u %% (SELECT count(*) FROM %s))", table,
                     (unsigned)number, table);
}

static void apply_to_blob(Change change, Error *error) {
  const char *table = BLOBS[change.which % COUNT_OF(BLOBS)].table;
  const char *column = BLOBS[change.which % COUNT_OF(BLOBS)].column;
  Path row = some_row(table, change.which / COUNT_OF(BLOBS));
  sqlite3_stmt *select = db_prepare(
      db, path_format("SELECT %s FROM %s WHERE rowid = %s", column, table, row.text).text,
      NO_VALUES, error);
  Buffer blob = {0};
  if (db_step(select, error) && db_column(select, 0).type == VALUE_BLOB) {
    buffer_add(&blob, db_column(select, 0).text);
  }
  sqlite3_finalize(select);
  change_blob(&blob, change);
  db_run(db, path_format("UPDATE %s SET %s = ? WHERE rowid = %s", table, column, row.text).text,
         VALUES(blob_value(buffer_text(&blob))), error);
  buffer_free(&blob);
}

static void apply_to_cell(Change change, Error *error) {
  const char *table = CELLS[change.which % COUNT_OF(CELLS)].table;
  const char *column = CELLS[change.which % COUNT_OF(CELLS)].column;
  Path sql = path_format("UPDATE OR REPLACE %s SET %s = ? WHERE rowid = %s", table, column,
                         some_row(table, change.position).text);
  db_run(db, sql.text, VALUES(integer_value(change.value)), error);
}

// Returns 0 at the end of the input.
static int64_t take_number(const char **at) {
  char *end;
  *at += strcspn(*at, "-0123456789");
  int64_t number = strtoll(*at, &end, 10);
  *at = end + (*end == '-');
  return number;
}

static void apply_changes(const char *changes) {
  Error error = {0};
  for (int count = 0; *changes && count < MAX_CHANGES; count++) {
    Change change;
    change.kind = (ChangeKind)((uint64_t)take_number(&changes) % CHANGE_KINDS);
    change.which = (uint64_t)take_number(&changes);
    change.position = (uint64_t)take_number(&changes);
    change.value = take_number(&changes);
    (change.kind == SET_CELL ? apply_to_cell : apply_to_blob)(change, &error);
  }
  REQUIRE_OK(&error);
}

// A read either succeeds without an error, or fails with ERROR_DAMAGED_STORE.
static void require_read_or_damaged(bool is_read, const Error *error) {
  REQUIRE(is_read != error_occurred(error));
  if (error->code != ERROR_DAMAGED_STORE) REQUIRE_OK(error);
}

// Copies each column, so that ASan checks that all of it is readable.
static void read_block(Block *block, const StackTable *stacks) {
  Buffer copy = {0};
  for (int column = 0; column <= SLICE_SELF_DUR; column++) {
    Error error = {0};
    const int64_t *values = block_column(block, column, &error);
    require_read_or_damaged(values, &error);
    if (values) buffer_append(&copy, values, block->info->count * sizeof *values);
    bool are_stacks = values && block->is_slices && column == SLICE_STACK;
    for (size_t row = 0; are_stacks && row < block->info->count; row++) {
      REQUIRE(stack_table_has(stacks, values[row]));
    }
  }
  Error error = {0};
  require_read_or_damaged(block_summary(block, 0, &error), &error);
  buffer_free(&copy);
}

static void read_blocks(void) {
  Error error = {0};
  BlockIndex indexes[EVENT_KIND_COUNT] = {0};
  PackedReader *packed = packed_reader_create(db, TRACE_FORMAT_VERSION, &error);
  REQUIRE(packed);
  StackTable stacks = stack_table_open(packed);
  BlockReader *reader = block_reader_create(db, &stacks, &error);
  require_read_or_damaged(block_index_load(db, indexes, &error), &error);
  for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
    for (BlockRange rest = block_index_all(&indexes[kind]);
         rest.at < rest.end && !error_occurred(&error); rest.at++) {
      Block *block = block_acquire(reader, kind, rest.at, &error);
      REQUIRE(block);
      read_block(block, &stacks);
      block_release(block);
    }
  }
  block_reader_destroy(reader);
  stack_table_free(&stacks);
  packed_reader_destroy(packed);
  for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++) block_index_free(&indexes[kind]);
}

static bool read_record(DetailsReader *reader, int64_t id, Buffer *json, Error *error) {
  Details times;
  if (!details_times(reader, id, &times, error) || !details_json(reader, id, json, error)) {
    return false;
  }
  require_json_or_nothing(buffer_text(json));
  ArgsMember member;
  for (uint32_t i = 0; details_member_at(reader, id, i, &member, error) && member.name.data; i++) {
    details_member(reader, id, &(ArgsKey){.name = member.name}, &member, error);
  }
  return !error_occurred(error);
}

static void read_details(void) {
  Error error = {0};
  DetailsReader *reader = details_reader_create(db, &error);
  Buffer json = {0};
  for (int64_t id = 1; read_record(reader, id, &json, &error);) id++;
  require_read_or_damaged(false, &error);  // the loop ends in an error, at the latest past the end
  buffer_free(&json);
  details_reader_destroy(reader);
}

static void use_as_file(Text input) {
  Error error = {0};
  Path path = fresh_path("changed");
  sqlite3_int64 size;
  unsigned char *bytes = sqlite3_serialize(db, "main", &size, 0);
  int fd = file_create(path.text, &error);
  REQUIRE(bytes && file_write(fd, (Text){(char *)bytes, (size_t)size}, &error));
  close(fd);
  sqlite3_free(bytes);
  Trace *trace = trace_open(path.text, &error);
  require_read_or_damaged(trace && trace_verify(trace, &error), &error);
  // A damaged trace is exercised too, because traced does not verify a file before each use.
  if (trace) exercise_trace(trace, input, true);
  trace_close(trace);
}

// Treats the input's bytes as a column's values, which must survive encoding and decoding.
static void require_round_trip(Text input) {
  Encoding encoding = (Encoding)choose(input, "encoding", ENCODING_SPARSE_DELTA + 1);
  Buffer values = {0};
  Buffer blob = {0};
  Buffer decoded = {0};
  for (size_t at = 0; at < input.size; at += sizeof(int64_t)) {
    int64_t value = (int64_t)load_le64(input.data + at);
    if (encoding == ENCODING_SPARSE_DELTA) value &= INT64_MAX;
    BUFFER_PUSH(&values, value);
  }
  Error error = {0};
  column_encode(&codec, BUFFER_ITEMS(int64_t, &values), BUFFER_COUNT(int64_t, &values), encoding,
                &blob, &error);
  if (blob.size) column_decode(&codec, buffer_text(&blob), &decoded, &error);
  REQUIRE_OK(&error);
  buffer_zero_extend(&decoded, values.size);
  REQUIRE(text_equal(buffer_text(&decoded), buffer_text(&values)));
  BUFFERS_FREE(&values, &blob, &decoded);
}

void fuzz_blocks(Text input) {
  enum { FILE_ODDS = 8 };
  require_round_trip(input);
  if (!db) open_valid_trace();
  Error error = {0};
  db_exec(db, "BEGIN", &error);
  apply_changes(input.data);
  read_blocks();
  read_details();
  if (should_run_slow_check(input, "file", FILE_ODDS)) use_as_file(input);
  db_exec(db, "ROLLBACK", &error);
  REQUIRE_OK(&error);
}
