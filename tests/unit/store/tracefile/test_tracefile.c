#include <stdio.h>

#include "base/numbers.h"
#include "store/tracefile/column_codec.h"
#include "store/tracefile/trace_writer.h"
#include "support/support.h"

static int64_t random_value(int shape) {
  if (shape == 0) return (int64_t)random_bits();
  if (shape > 4) return (int64_t)random_bits() >> 8 * (shape - 4);
  if (shape == 1) return 1700000000000000000 + random_below(5000) * 1000;
  if (shape == 2) return random_below(2) ? 0 : random_below(3000);
  if (shape == 3) return random_below(2) ? 0 : 1 + random_below(9) * 999;
  return random_below(2) ? INT64_MIN : INT64_MAX;
}

START_TEST(columns_decode_to_what_was_encoded) {
  Encoding encoding = (Encoding)_i;
  Codec codec = {0};
  Buffer *blob = new_buffer();
  Buffer *decoded = new_buffer();
  Error error = {0};
  for (int round = 0; round < 200; round++) {
    int64_t values[BLOCK_ROWS] = {0};
    size_t count = (size_t)(1 + random_below(round % 2 ? 4 : BLOCK_ROWS));
    for (size_t i = 0; i < count; i++) {
      values[i] = random_value(round / 2 % 12);
      if (encoding == ENCODING_SPARSE_DELTA) values[i] &= INT64_MAX;
    }
    values[count - 1] += !values[count - 1];
    REQUIRE(column_encode(&codec, values, count, encoding, blob, &error));
    REQUIRE(column_decode(&codec, buffer_text(blob), decoded, &error));
    REQUIRE(text_equal(buffer_text(decoded), (Text){(char *)values, count * sizeof *values}));
  }
  codec_free(&codec);
}
END_TEST

START_TEST(one_value_among_whole_microseconds_stays_exact) {
  static const int64_t ODD[] = {8,
                                125,
                                500,
                                -1000,
                                -1001,
                                1 - (1LL << 61),
                                INT64_MIN / 1000 * 1000,
                                INT64_MAX / 1000 * 1000,
                                INT64_MIN,
                                (1LL << 52) * 1000};
  Codec codec = {0};
  Buffer *blob = new_buffer();
  Buffer *decoded = new_buffer();
  int64_t values[40] = {1000, -7000};
  for (size_t i = 0; i < COUNT_OF(ODD); i++) {
    values[30] = ODD[i];
    ck_assert(column_encode(&codec, values, COUNT_OF(values), ENCODING_PLAIN, blob, &(Error){0}));
    ck_assert(column_decode(&codec, buffer_text(blob), decoded, &(Error){0}));
    ck_assert(text_equal(buffer_text(decoded), KEY_OF(values)));
  }
  codec_free(&codec);
}
END_TEST

START_TEST(a_damaged_column_is_refused_or_reads_the_same) {
  int64_t values[500];
  for (size_t i = 0; i < COUNT_OF(values); i++) values[i] = random_value(1);
  Codec codec = {0};
  Buffer *blob = new_buffer();
  Buffer *decoded = new_buffer();
  ck_assert(column_encode(&codec, values, COUNT_OF(values), ENCODING_DELTA, blob, &(Error){0}));
  for (size_t place = 0; place < blob->size; place++) {
    blob->data[place] ^= 1;
    Error error = {0};
    REQUIRE(column_decode(&codec, buffer_text(blob), decoded, &error)
                ? text_equal(buffer_text(decoded), KEY_OF(values))
                : error.code == ERROR_DAMAGED_STORE);
    REQUIRE(!column_decode(&codec, (Text){blob->data, place}, decoded, &(Error){0}));
    blob->data[place] ^= 1;
  }
  codec_free(&codec);
}
END_TEST

START_TEST(samples_are_stored_with_or_without_times_and_labels) {
  Error error = {0};
  const char *path = new_path();
  TraceWriter *writer = trace_writer_create(path, &error);
  Details labels = {json("{ 'host': 'a' }"), NO_TIME, NO_TIME};
  int64_t untimed[SAMPLE_COLUMNS] = {[SAMPLE_TS] = NO_TIME, [SAMPLE_METRIC] = 1};
  int64_t timed[SAMPLE_COLUMNS] = {
      [SAMPLE_TS] = 5,
      [SAMPLE_STACK] = 9,
      [SAMPLE_METRIC] = 2,
      [SAMPLE_LABELS] = trace_writer_add_details(writer, &labels, &error)};
  number_to_columns(integer_value(INT64_MAX), &untimed[SAMPLE_VALUE], &untimed[SAMPLE_IS_REAL]);
  number_to_columns(real_value(0.25), &timed[SAMPLE_VALUE], &timed[SAMPLE_IS_REAL]);
  trace_writer_add(writer, EVENTS_SAMPLES, 3, untimed, &error);
  trace_writer_add(writer, EVENTS_SAMPLES, 3, timed, &error);
  trace_writer_finish(writer, 0, 0, &error);
  trace_writer_destroy(writer);
  ASSERT_OK(&error);
  Trace *trace = open_trace(path);
  ck_assert_str_eq(rows(trace, "SELECT * FROM samples"),
                   "[1,null,3,null,1,9223372036854775807,'{}'],"
                   "[2,5,3,9,2,0.25,'{\\'host\\':\\'a\\'}']");
  ck_assert_str_eq(rows(trace, "SELECT id FROM samples WHERE thread_id = 3 AND ts < 9"), "[2]");
}
END_TEST

// Each changes a good file, which must then give an error instead of a crash or a wrong answer.
static const char *const DAMAGE[] = {
    "UPDATE _columns SET data = x'00'",
    "UPDATE _columns SET data = 7",
    "UPDATE _blocks SET count = count + 1",
    "UPDATE _blocks SET count = 100000",
    "UPDATE _blocks SET kind = 99",
    "UPDATE _details SET data = substr(data, 1, 20)",
    "DELETE FROM _details",
    "DELETE FROM _pages",
    "DELETE FROM _packed_tables",
    "UPDATE _pages SET types = numbers",
    "UPDATE _pages SET numbers = types",
    "UPDATE _pages SET texts = NULL",
    "UPDATE _packed_tables SET row_count = 2",
    "UPDATE _packed_tables SET row_count = -1",
    "UPDATE _packed_tables SET column_count = 1",
    "CREATE VIRTUAL TABLE other USING fts5(text)",
    "DROP TABLE _late_children",
    "DROP TABLE tracks; CREATE VIEW tracks AS SELECT 1 AS id",
    "PRAGMA application_id = 1",
};

START_TEST(a_damaged_file_is_an_error) {
  Trace *good = import(json("[{'ph':'X','name':'a','ts':1,'dur':2,'args':{'key':'some value'}}]"));
  Error error = {0};
  sqlite3 *db = db_open(good->path.text, SQLITE_OPEN_READWRITE, &error);
  ck_assert(db_exec(db, DAMAGE[_i], &error));
  sqlite3_close(db);
  Trace *trace = trace_open(good->path.text, &error);
  if (trace) try_rows(trace, "SELECT * FROM slices", &error);
  trace_close(trace);
  ck_assert_int_eq(error.code, ERROR_DAMAGED_STORE);
}
END_TEST

START_TEST(rows_keep_their_order_and_texts) {
  enum { COUNT = 10007 };
  Error error = {0};
  const char *path = new_path();
  TraceWriter *writer = trace_writer_create(path, &error);
  for (int i = 1; i <= COUNT; i++) {
    char key[16];
    snprintf(key, sizeof key, "key %d", i);
    trace_writer_insert(writer,
                        STORED_ROW(metadata, .source_id = integer_value(i),
                                   .key = string_value(key), .value = text_value(TEXT(""))),
                        &error);
    if (i % 5000 == 0)
      trace_writer_insert(
          writer, STORED_ROW(heaps, .id = integer_value(i), .name = string_value(key)), &error);
  }
  trace_writer_finish(writer, 0, 0, &error);
  trace_writer_destroy(writer);
  ASSERT_OK(&error);
  Trace *trace = open_trace(path);
  ck_assert_str_eq(rows(trace, "SELECT count(*) FROM metadata WHERE source_id = rowid AND key = "
                               "'key ' || rowid AND value = ''"),
                   format("[%d]", COUNT));
  ck_assert_str_eq(rows(trace, "SELECT name FROM heaps"), "['key 5000'],['key 10000']");
}
END_TEST

START_TEST(a_refused_row_fails_the_file) {
  Error error = {0};
  TraceWriter *writer = trace_writer_create(new_path(), &error);
  for (int i = 0; i < 200; i++) {
    trace_writer_insert(writer, STORED_ROW(heaps, .id = integer_value(i == 70 ? 1 : i)), &error);
  }
  ck_assert(!trace_writer_finish(writer, 0, 0, &error));
  ck_assert_ptr_nonnull(strstr(error.message, "constraint"));
  trace_writer_destroy(writer);
}
END_TEST

TEST_FILE(tracefile) {
  tcase_add_test(tests, one_value_among_whole_microseconds_stays_exact);
  tcase_add_loop_test(tests, columns_decode_to_what_was_encoded, 0, ENCODING_SPARSE_DELTA + 1);
  tcase_add_test(tests, a_damaged_column_is_refused_or_reads_the_same);
  tcase_add_test(tests, samples_are_stored_with_or_without_times_and_labels);
  ADD_EACH(tests, a_damaged_file_is_an_error, DAMAGE);
  tcase_add_test(tests, rows_keep_their_order_and_texts);
  tcase_add_test(tests, a_refused_row_fails_the_file);
}
