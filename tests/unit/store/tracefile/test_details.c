#include <stdio.h>

#include "input/json/scan.h"
#include "store/tracefile/details_encoder.h"
#include "store/tracefile/details_reader.h"
#include "support/support.h"

static const char *const KEYS[] = {"a", "b", "", "a.b", "Input Dims", "é", "\\u0061", "c}", "d"};

static const char *const JSON_VALUES[] = {
    "0",
    "-0",
    "7",
    "-12",
    "1.0",
    "1e3",
    "2E-1",
    "2305843009213693951",
    "-2305843009213693951",
    "2305843009213693952",
    "-9223372036854775808",
    "18446744073709551615",
    "true",
    "null",
    "''",
    "'a ]'",
    "'\\'\\\\'",
    "[]",
    "{ }",
    "[[1, 2], [ ], ']']",
    "{'a': {'b': '}'}, 'c': [1]}",
    "['a long text that runs past a step ] ] ]', ['\\']', 2]]",
    "['a long text that runs past a step ] ] ]', ['[ and one more that does so too', 2]]"};

#define PICK(choices) json((choices)[random_below(COUNT_OF(choices))])

static void add_space(Buffer *out) {
  if (!random_below(8)) buffer_add(out, random_below(2) ? TEXT(" ") : TEXT("\n\t "));
}

// With `many_keys`, a chunk runs into its limits on keys and their orders.
static Text random_args(bool many_keys) {
  if (!random_below(10)) return random_below(2) ? NO_TEXT : PICK(JSON_VALUES);
  Buffer *out = new_buffer();
  buffer_add_char(out, '{');
  int64_t count = random_below(100) ? random_below(5) : 250 + random_below(10);
  for (int64_t i = 0; i < count; i++) {
    if (i) buffer_add_char(out, ',');
    add_space(out);
    buffer_add_char(out, '"');
    if (count > 5 || many_keys) {
      buffer_add_int(out, many_keys ? random_below(5000) : i);
    } else {
      buffer_add(out, PICK(KEYS));
    }
    buffer_add(out, random_below(20) ? TEXT("\":") : TEXT("\" :"));
    add_space(out);
    if (random_below(2)) {
      buffer_add_int(out, random_below(1000) - 100);
    } else {
      buffer_add(out, PICK(JSON_VALUES));
    }
    add_space(out);
  }
  buffer_add_char(out, '}');
  buffer_pad(out);
  return buffer_text(out);
}

static int64_t random_time(void) { return random_below(3) ? NO_TIME : (int64_t)random_bits(); }

static sqlite3 *create_database(void) {
  Error error = {0};
  sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, &error);
  db_exec(db, "CREATE TABLE _details (first_id INTEGER PRIMARY KEY, data)", &error);
  ASSERT_OK(&error);
  return db;
}

static void store_blob(sqlite3 *db, int64_t first_id, Text blob) {
  REQUIRE(db_run(db, "REPLACE INTO _details VALUES (?, ?)",
                 VALUES(integer_value(first_id), blob_value(blob)), &(Error){0}));
}

static Text encode(const Details *records, size_t count, bool as_columns) {
  Buffer *rows = new_buffer();
  Buffer *blob = new_buffer();
  Codec codec = {0};
  for (size_t i = 0; i < count; i++) details_encode(&records[i], rows);
  buffer_pad(rows);
  REQUIRE((as_columns ? details_encode_chunk : codec_compress)(&codec, buffer_text(rows), blob,
                                                               &(Error){0}));
  codec_free(&codec);
  return buffer_text(blob);
}

static void require_member(ArgsMember member, uint32_t position, JsonItems expected) {
  char digits[24];
  snprintf(digits, sizeof digits, "%lld", (long long)member.integer);
  REQUIRE(member.position == position);
  REQUIRE(text_equal(member.name, (Text){expected.key.data + 1, expected.key.size - 2}));
  REQUIRE(
      text_equal(member.kind == MEMBER_INTEGER ? text_of(digits) : member.json, expected.value));
  REQUIRE(member.kind == MEMBER_INTEGER ||
          json_skip_accepted(member.json.data) == member.json.data + member.json.size);
}

static void require_members(DetailsReader *reader, int64_t id, Text object) {
  ArgsMember member;
  uint32_t position = 0;
  for (JsonItems item = json_items(object); json_next_item(&item); position++) {
    REQUIRE(details_member_at(reader, id, position, &member, &(Error){0}));
    require_member(member, position, item);
    REQUIRE(details_member(reader, id, &(ArgsKey){.name = member.name}, &member, &(Error){0}));
    require_member(member, position, item);
  }
  REQUIRE(details_member_at(reader, id, position, &member, &(Error){0}));
  REQUIRE(member.kind == MEMBER_ABSENT);
}

// Returns whether the record is split.
static bool require_record(DetailsReader *reader, int64_t id, const Details *record, ArgsKey *key) {
  Error error = {0};
  Buffer expected = {0};
  Buffer stored = {0};
  Details times;
  ArgsOutline outline;
  ArgsMember member;
  if (record->json.size) json_minify(record->json, &expected);
  buffer_pad(&expected);
  REQUIRE(details_member(reader, id, key, &member, &error) &&
          details_times(reader, id, &times, &error) &&
          details_outline(reader, id, &outline, &error) &&
          details_json(reader, id, &stored, &error));
  REQUIRE(text_equal(buffer_text(&stored), buffer_text(&expected)));
  REQUIRE(times.thread_ts == record->thread_ts && times.thread_dur == record->thread_dur);
  REQUIRE((outline.form == ARGS_NONE) == !record->json.size);
  REQUIRE((outline.form == ARGS_WHOLE) == (member.kind == MEMBER_UNKNOWN));
  if (outline.form == ARGS_SPLIT) {
    REQUIRE((member.kind == MEMBER_ABSENT) == !json_member(record->json, key->name).data);
    require_members(reader, id, buffer_text(&expected));
  }
  BUFFERS_FREE(&expected, &stored);
  return outline.form == ARGS_SPLIT;
}

START_TEST(records_read_back_in_any_order_from_chunks_of_both_formats) {
  enum { CHUNKS = 6, PER_CHUNK = 600, COUNT = CHUNKS * PER_CHUNK };
  static Details records[COUNT];
  random_seed(_i);
  sqlite3 *db = create_database();
  for (size_t i = 0; i < COUNT; i++) {
    records[i] = (Details){random_args(i / PER_CHUNK == 2), random_time(), random_time()};
  }
  for (size_t i = 0; i < COUNT; i += PER_CHUNK) {
    store_blob(db, (int64_t)i + 1, encode(records + i, PER_CHUNK, i != PER_CHUNK));
  }
  // The second round has so little memory that chunks are evicted.
  Error error = {0};
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  if (_i) budget.memory.limit = 6 << 20;
  DetailsReader *reader = details_reader_create(db, &error);
  ArgsKey key = {.name = TEXT("b")};
  int split_count = 0;
  for (int run = 0; run < 40; run++) {
    for (int64_t at = random_below(COUNT - 80), end = at + 80; at < end; at++) {
      split_count += require_record(reader, at + 1, &records[at], &key);
    }
  }
  ck_assert_int_gt(split_count, 500);
  require_record(reader, 0, &(Details){NO_TEXT, NO_TIME, NO_TIME}, &key);
  ck_assert(details_last_id(reader, &error) == COUNT && details_verify(reader, &error));
  details_reader_destroy(reader);
  ck_assert(budget_end(&budget, &error));
  sqlite3_close(db);
}
END_TEST

START_TEST(a_changed_chunk_is_refused_or_gives_strict_json) {
  const Details records[] = {{json("{'a': 1, 'b': [1, 'x'], 'c': 0.5}"), 5, 6},
                             {json("{'b': [1, 'x'], 'a': null}"), NO_TIME, NO_TIME},
                             {json("[2]"), NO_TIME, 1},
                             {NO_TEXT, 900, NO_TIME}};
  Codec codec = {0};
  Buffer *plain = new_buffer();
  Buffer *blob = new_buffer();
  Buffer *text = new_buffer();
  sqlite3 *db = create_database();
  REQUIRE(
      codec_decompress(&codec, encode(records, COUNT_OF(records), _i), 1000, plain, &(Error){0}));
  for (size_t round = 0; round < plain->size * 8; round++) {
    plain->data[round / 8] ^= (char)(1 << round % 8);
    blob->size = 0;
    codec_compress(&codec, buffer_text(plain), blob, &(Error){0});
    store_blob(db, 1, buffer_text(blob));
    plain->data[round / 8] ^= (char)(1 << round % 8);
    DetailsReader *reader = details_reader_create(db, &(Error){0});
    for (int64_t id = 1; id <= (int64_t)COUNT_OF(records); id++) {
      Error error = {0};
      Details times;
      if (details_json(reader, id, text, &error) && details_times(reader, id, &times, &error)) {
        REQUIRE(!text->size || json_skip_accepted(text->data) == text->data + text->size);
      } else {
        REQUIRE(error.code == ERROR_DAMAGED_STORE);
      }
    }
    details_reader_destroy(reader);
  }
  codec_free(&codec);
  sqlite3_close(db);
}
END_TEST

TEST_FILE(details) {
  tcase_add_loop_test(tests, records_read_back_in_any_order_from_chunks_of_both_formats, 0, 2);
  tcase_add_loop_test(tests, a_changed_chunk_is_refused_or_gives_strict_json, 0, 2);
}
