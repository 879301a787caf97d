// Holds the merge and the SQLite export to the description of the stored tables. The rows are
// generated from that description, so a new table or column is covered without an edit here.
#include <unistd.h>

#include "base/json_writer.h"
#include "merge/merge.h"
#include "store/tracefile/column_codec.h"
#include "store/tracefile/trace_writer.h"
#include "support/analyses.h"
#include "support/trace_files.h"

enum { ROWS_IN_PART = 3 };  // also the 3 in DERIVE_COLUMNS

// Gives the columns that follow from other columns the values that a builder would write.
static const char DERIVE_COLUMNS[] =
    "UPDATE sources SET clock_shift = clock_base - (SELECT min(clock_base) FROM sources);"
    "UPDATE frames SET (name, module) ="
    " (SELECT name, module FROM functions WHERE id = function_id);"
    "UPDATE mappings SET address_kind = iif(id % 3 = 1, 'offset', 'relative');"
    "UPDATE stacks SET parent_id = NULL, depth = 0 WHERE id % 3 = 1;"
    "UPDATE stacks SET parent_id = id - 1, depth = (id - 1) % 3 WHERE id % 3 != 1;"
    "UPDATE metrics SET is_default = id = 1";

// A chunk of one record, so that the blob is valid in _details too.
static Value generate_blob(const char *text) {
  Buffer *record = new_buffer();
  Buffer *blob = new_buffer();
  Codec codec = {0};
  details_encode(&(Details){json(format("'%s'", text)), NO_TIME, NO_TIME}, record);
  REQUIRE(codec_compress(&codec, buffer_text(record), blob, &(Error){0}));
  codec_free(&codec);
  return blob_value(buffer_text(blob));
}

// Every plain value is unique to its table, column and `number`.
static Value generate_value(StoredTableId table, size_t index, int id, int number) {
  const StoredColumn *column = &SCHEMA[table].columns[index];
  if (column->is_id) return integer_value(id);
  const char *text = format("%s.%s %d", SCHEMA[table].name, column->name, number);
  if (!strcmp(column->type, "TEXT")) return string_value(text);
  if (!strcmp(column->type, "BLOB")) return generate_blob(text);
  return integer_value(((int64_t)table * 100 + (int64_t)index) * 100 + number);
}

// A trace without events, with `count` rows in every other table. They are numbered from `first`.
static Trace *generate_trace(int first, int count) {
  Error error = {0};
  const char *path = new_path();
  TraceWriter *writer = trace_writer_create(path, &error);
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++) {
    for (int row = 0; row < count && SCHEMA[table].merge != MERGE_REBUILD; row++) {
      Value values[MAX_INSERTER_COLUMNS];
      for (size_t i = 0; i < SCHEMA[table].column_count; i++) {
        values[i] = generate_value(table, i, row + 1, first + row);
      }
      trace_writer_insert(writer, (StoredRow){table, values}, &error);
    }
  }
  trace_writer_finish(writer, 1, 0, &error);
  trace_writer_destroy(writer);
  ASSERT_OK(&error);
  return open_trace(change_file(in_format_1(open_trace(path)), DERIVE_COLUMNS));
}

// More slices than fit a block, all inside one, so that every rebuilt table has rows.
static Trace *trace_of_several_blocks(void) {
  const char *children = repeated(",{'ph':'X','name':'child','ts':0,'dur':1}", BLOCK_ROWS);
  return import(json(format("[{'ph':'X','name':'root','ts':0,'dur':2}%s]", children)));
}

// All rows of a query, as text.
static const char *dump(sqlite3 *db, const char *sql) {
  Error error = {0};
  Buffer *out = new_buffer();
  JsonWriter writer = json_writer(out);
  sqlite3_stmt *row = db_prepare(db, sql, NO_VALUES, &error);
  while (db_step(row, &error)) {
    json_begin_object(&writer, NULL);
    for (int i = 0; i < sqlite3_column_count(row); i++) {
      json_put_value(&writer, sqlite3_column_name(row, i), db_column(row, i));
    }
    json_end_object(&writer);
  }
  sqlite3_finalize(row);
  ASSERT_OK(&error);
  buffer_pad(out);
  return out->data;
}

static void check_same_rows(sqlite3 *actual, sqlite3 *expected, const char *table) {
  const char *sql = format("SELECT * FROM %s", table);
  const char *got = dump(actual, sql);
  const char *wanted = dump(expected, sql);
  ck_assert_msg(*wanted, "the test has no rows in %s", table);
  ck_assert_msg(!strcmp(got, wanted), "%s has %.900s instead of %.900s", table, got, wanted);
}

static const char *definition(sqlite3 *db, const char *table) {
  return dump(
      db, format("SELECT DISTINCT p.*, wr FROM pragma_table_info('%s') p, pragma_table_list('%s') t"
                 " WHERE t.type <> 'view'",
                 table, table));
}

static sqlite3 *open_export(Trace *trace) {
  Error error = {0};
  const char *path = new_path();
  int fd = file_create(path, &error);
  REQUIRE(file_write(fd, exported(trace, "sqlite", ""), &error));
  close(fd);
  return db_open_immutable(path, &error);
}

// The parts have no names, so their sources keep their own.
static Trace *merge_unnamed(Trace *first, Trace *second) {
  Error error = {0};
  Merge merge = {0};
  const char *path = new_path();
  merge_add(&merge, first->path.text, NULL, false, &error);
  merge_add(&merge, second->path.text, NULL, false, &error);
  merge_write(&merge, NULL, path, &(Progress){0}, &error);
  merge_free(&merge);
  ASSERT_OK(&error);
  return open_trace(path);
}

START_TEST(a_merge_keeps_every_column) {
  Trace *merge =
      merge_unnamed(generate_trace(0, ROWS_IN_PART), generate_trace(ROWS_IN_PART, ROWS_IN_PART));
  Trace *expected = generate_trace(0, 2 * ROWS_IN_PART);
  for (const StoredTable *table = SCHEMA; table < SCHEMA + STORED_TABLE_COUNT; table++) {
    if (table->merge != MERGE_REBUILD) check_same_rows(merge->db, expected->db, table->name);
  }
}
END_TEST

START_TEST(a_merge_shares_only_interned_rows) {
  Trace *part = generate_trace(0, ROWS_IN_PART);
  Trace *merge = MERGE(part, part);
  for (const StoredTable *table = SCHEMA; table < SCHEMA + STORED_TABLE_COUNT; table++) {
    if (table->merge == MERGE_REBUILD) continue;
    int count = table->merge == MERGE_INTERN ? ROWS_IN_PART : 2 * ROWS_IN_PART;
    ck_assert_str_eq(
        dump(merge->db, format("SELECT count(*) AS %s FROM %s", table->name, table->name)),
        format("{\"%s\":%d}", table->name, count));
  }
}
END_TEST

START_TEST(a_merge_rebuilds_the_other_tables) {
  Trace *part = trace_of_several_blocks();
  Trace *merge = MERGE(part);
  for (const StoredTable *table = SCHEMA; table < SCHEMA + STORED_TABLE_COUNT; table++) {
    if (table->merge == MERGE_REBUILD) check_same_rows(merge->db, part->db, table->name);
  }
}
END_TEST

START_TEST(an_export_keeps_every_column) {
  Trace *trace = generate_trace(0, ROWS_IN_PART);
  sqlite3 *export = open_export(trace);
  for (const StoredTable *table = SCHEMA; table < SCHEMA + STORED_TABLE_COUNT; table++) {
    bool is_omitted = table->export == EXPORT_OMIT;
    ck_assert_str_eq(definition(export, table->name),
                     is_omitted ? "" : definition(trace->db, table->name));
    if (!is_omitted) check_same_rows(export, trace->db, table->name);
  }
  sqlite3_close(export);
}
END_TEST

START_TEST(a_renamed_source_keeps_its_other_columns) {
  Trace *trace = generate_trace(0, 1);
  Trace *expected = generate_trace(0, 1);
  change_file(expected->path.text, "UPDATE sources SET name = 'it''s new'");
  REQUIRE(trace_rename_source(trace, "it's new", &(Error){0}));
  check_same_rows(trace->db, open_trace(expected->path.text)->db, "sources");
}
END_TEST

// A merge would copy an id that is described as a plain COLUMN without translating it.
START_TEST(columns_named_like_ids_are_described_as_ids) {
  for (const StoredTable *table = SCHEMA; table < SCHEMA + STORED_TABLE_COUNT; table++) {
    for (size_t i = 0; i < table->column_count && table->merge != MERGE_REBUILD; i++) {
      const StoredColumn *column = &table->columns[i];
      const char *last_word = strrchr(format("_%s", column->name), '_');
      bool is_like_id = !strcmp(last_word, "_id") && strstr(column->type, "INTEGER");
      ck_assert_msg(column->is_id ? SCHEMA[column->id_of].merge != MERGE_REBUILD : !is_like_id,
                    "a merge cannot translate %s.%s", table->name, column->name);
    }
  }
}
END_TEST

START_TEST(an_omitted_column_is_null) {
  StoredRow row = STORED_ROW(metadata, .value = integer_value(7));
  ck_assert(row.values[0].type == VALUE_NULL && row.values[1].type == VALUE_NULL);
  ck_assert_int_eq(row.values[2].integer, 7);
}
END_TEST

// Changing a table that is not packed needs views that show older files in the new shape.
START_TEST(a_released_file_has_the_public_columns) {
  Trace *released = import(fixture("format-1.db.gz"));
  Trace *fresh = trace_of_several_blocks();
  ck_assert_int_eq(released->format_version, 1);
  ck_assert_int_eq(fresh->format_version, TRACE_FORMAT_VERSION);
  for (const StoredTable *table = SCHEMA; table < SCHEMA + STORED_TABLE_COUNT; table++) {
    const char *sql = format("SELECT name, type FROM pragma_table_info('%s')", table->name);
    if (*table->name != '_') ck_assert_str_eq(dump(released->db, sql), dump(fresh->db, sql));
  }
}
END_TEST

TEST_FILE(schema) {
  tcase_add_test(tests, a_merge_keeps_every_column);
  tcase_add_test(tests, a_merge_shares_only_interned_rows);
  tcase_add_test(tests, a_merge_rebuilds_the_other_tables);
  tcase_add_test(tests, an_export_keeps_every_column);
  tcase_add_test(tests, a_renamed_source_keeps_its_other_columns);
  tcase_add_test(tests, columns_named_like_ids_are_described_as_ids);
  tcase_add_test(tests, an_omitted_column_is_null);
  tcase_add_test(tests, a_released_file_has_the_public_columns);
}
