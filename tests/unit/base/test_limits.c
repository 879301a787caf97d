#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <unistd.h>

#include "base/background.h"
#include "base/limits.h"
#include "base/spool.h"
#include "import/convert.h"
#include "sql/query.h"
#include "support/analyses.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

#define NUMBERS(count) \
  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " #count ") "

static Limits usual_limits;

static void save_limits(void) { usual_limits = limits; }
static void restore_limits(void) { limits = usual_limits; }

static void assert_over_limit(const Error *error, const char *flag) {
  ck_assert_msg(error->code == ERROR_OVER_LIMIT && strstr(error->message, flag), "not %s, but '%s'",
                flag, error->message);
}

static Trace *small_trace(void) { return import(TEXT("a;b 1\n")); }

// Budgets

START_TEST(memory_is_refunded_only_to_its_payer) {
  limits.query_memory = MIB;
  Buffer cache = {0};
  Buffer own = {0};
  Budget budget;
  Error error = {0};
  budget_begin(&budget, BUDGET_QUERY);
  ck_assert(buffer_reserve(&cache, MIB) && budget_end(&budget, &error));

  budget_begin(&budget, BUDGET_QUERY);
  ck_assert(buffer_reserve(&own, MIB));
  buffer_free(&own);
  buffer_free(&cache);
  ck_assert(buffer_reserve(&own, MIB));
  ck_assert(!buffer_reserve(&cache, 1));
  ck_assert(!budget_end(&budget, &error));
  ck_assert_str_eq(
      error.message,
      "the query needs more memory than the limit of 1 MiB; --max-query-memory raises it");
  ck_assert(buffer_reserve(&own, (size_t)2 * MIB));
  buffer_free(&own);
}
END_TEST

START_TEST(a_failed_allocation_is_not_blamed_on_the_limit) {
  limits.import_memory = MIB;
  Buffer huge = {0};
  Budget budget;
  Error error = {0};
  budget_begin(&budget, BUDGET_IMPORT);
  ck_assert(!buffer_reserve(&huge, SIZE_MAX) && !buffer_check(&huge, &error));
  ck_assert(!budget_end(&budget, &error));
  ck_assert_int_eq(error.code, ERROR_NO_MEMORY);
}
END_TEST

static bool reserve_too_much(void *buffer, Error *error) {
  return buffer_reserve(buffer, (size_t)2 * MIB) || FAIL_MEMORY(error);
}

static bool report_by_reserving(void *buffer, double done) {
  (void)done;
  return reserve_too_much(buffer, &(Error){0});
}

START_TEST(helper_threads_share_the_budget_but_reports_do_not) {
  limits.import_memory = MIB;
  Budget budget;
  Error error = {0};
  Progress progress = {.report = report_by_reserving, .context = new_buffer()};
  budget_begin(&budget, BUDGET_IMPORT);
  ck_assert(progress_update(&progress, 0, &error) && budget_check(&error));
  Background *background = background_create(1, &error);
  background_submit(background, reserve_too_much, new_buffer(), &error);
  background_destroy(background);
  ck_assert(!budget_end(&budget, &error));
  assert_over_limit(&error, "--max-import-memory");
}
END_TEST

START_TEST(a_spool_pays_for_its_file_until_it_is_freed) {
  limits.query_disk = MIB;
  Text piece = text_of(repeated("x", KIB));
  Budget budget;
  Error error = {0};
  Spool spool = {scratch_directory(), .error = &error};
  budget_begin(&budget, BUDGET_QUERY);
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < 900; i++) spool_put_text(&spool, piece);
    spool_free(&spool);
  }
  ASSERT_OK(&error);
  for (int i = 0; i < 3000; i++) spool_put_text(&spool, piece);
  spool_free(&spool);
  ck_assert(!budget_end(&budget, &error));
  assert_over_limit(&error, "--max-query-disk");
}
END_TEST

// Spilling

static void allow_spilling(void) {
  limits.query_memory = (int64_t)64 * MIB;
  limits.spill_directory = scratch_directory();
}

static int lowest_free_descriptor(void) {
  int fd = dup(STDERR_FILENO);
  close(fd);
  return fd;
}

START_TEST(a_large_buffer_spills_and_may_outlive_its_budget) {
  allow_spilling();
  int descriptor = lowest_free_descriptor();
  Buffer large = {0};
  Budget budget;
  Error error = {0};
  budget_begin(&budget, BUDGET_QUERY);
  ck_assert(buffer_add(&large, TEXT("kept")) && buffer_reserve(&large, (size_t)20 * MIB));
  ck_assert(!large.is_spilled);
  ck_assert(buffer_reserve(&large, (size_t)33 * MIB) && large.is_spilled);
  ck_assert_int_eq(budget.memory.used, 0);
  ck_assert(budget_end(&budget, &error));

  ck_assert(buffer_reserve(&large, (size_t)65 * MIB));
  large.data[large.capacity - 1] = 1;
  ck_assert(text_equal(buffer_text(&large), TEXT("kept")));
  buffer_free(&large);
  ck_assert_int_eq(lowest_free_descriptor(), descriptor);
}
END_TEST

START_TEST(a_spilled_buffer_pays_for_its_file_until_it_is_freed) {
  allow_spilling();
  limits.query_disk = (int64_t)50 * MIB;
  Buffer large = {0};
  Budget budget;
  Error error = {0};
  budget_begin(&budget, BUDGET_QUERY);
  ck_assert(buffer_reserve(&large, (size_t)33 * MIB));
  buffer_free(&large);
  ck_assert(buffer_reserve(&large, (size_t)33 * MIB) && !buffer_reserve(&large, (size_t)51 * MIB));
  buffer_free(&large);
  ck_assert_int_eq(budget.disk.used, 0);
  ck_assert(!budget_end(&budget, &error));
  assert_over_limit(&error, "--max-query-disk");
}
END_TEST

START_TEST(a_buffer_that_the_disk_limit_has_no_room_for_stays_in_memory) {
  allow_spilling();
  limits.query_disk = (int64_t)4 * MIB;
  Buffer large = {0};
  Budget budget;
  Error error = {0};
  budget_begin(&budget, BUDGET_QUERY);
  ck_assert(buffer_reserve(&large, (size_t)33 * MIB) && !large.is_spilled);
  buffer_free(&large);
  ck_assert(budget_end(&budget, &error));
}
END_TEST

START_TEST(no_array_of_an_import_outgrows_the_memory_limit) {
  allow_spilling();
  limits.import_memory = limits.query_memory;
  Buffer large = {0};
  Budget budget;
  Error error = {0};
  budget_begin(&budget, BUDGET_IMPORT);
  ck_assert(buffer_reserve(&large, (size_t)33 * MIB) && large.is_spilled);
  ck_assert(!buffer_reserve(&large, (size_t)limits.import_memory + 1));
  buffer_free(&large);
  ck_assert(!budget_end(&budget, &error));
  assert_over_limit(&error, "--max-import-memory");
}
END_TEST

START_TEST(a_failure_to_spill_is_reported_with_its_cause) {
  allow_spilling();
  limits.spill_directory = new_path();
  Buffer large = {0};
  Budget budget;
  Error error = {0};
  budget_begin(&budget, BUDGET_QUERY);
  ck_assert(!buffer_reserve(&large, (size_t)33 * MIB) && !buffer_check(&large, &error));
  ck_assert(!budget_end(&budget, &error));
  ck_assert_ptr_nonnull(strstr(error.message, strerror(ENOENT)));
}
END_TEST

// Unpacked size

typedef struct {
  int format;
  int filter;
  const char *name;  // of each member
  int copies;
  int64_t hole;  // after each member's bytes; -1 for a member that does not state its size
} Packing;

static la_ssize_t collect(struct archive *writer, void *out, const void *bytes, size_t size) {
  (void)writer;
  return buffer_append(out, bytes, size) ? (la_ssize_t)size : -1;
}

static void add_member(struct archive *writer, const Packing *packing, Text bytes) {
  struct archive_entry *entry = archive_entry_new();
  archive_entry_set_pathname(entry, packing->name);
  archive_entry_set_filetype(entry, AE_IFREG);
  if (packing->hole >= 0) archive_entry_set_size(entry, (la_int64_t)bytes.size + packing->hole);
  if (packing->hole > 0) archive_entry_sparse_add_entry(entry, 0, (la_int64_t)bytes.size);
  REQUIRE(!archive_write_header(writer, entry));
  archive_write_data(writer, bytes.data, bytes.size);
  archive_entry_free(entry);
}

static Text pack(Packing packing, Text bytes) {
  Buffer *out = new_buffer();
  struct archive *writer = archive_write_new();
  REQUIRE(!archive_write_set_format(writer, packing.format) &&
          !archive_write_add_filter(writer, packing.filter) &&
          !archive_write_set_bytes_in_last_block(writer, 1) &&
          !archive_write_open(writer, out, NULL, collect, NULL));
  for (int i = 0; i < packing.copies; i++) add_member(writer, &packing, bytes);
  REQUIRE(!archive_write_free(writer));
  return buffer_text(out);
}

static Text compressed(int filter, Text bytes) {
  return pack((Packing){ARCHIVE_FORMAT_RAW, filter, "raw", 1, 0}, bytes);
}

static Text folded_lines(int size) { return text_of(repeated("main;parse;id 1\n", size / 16)); }

static Text zeros(size_t size) {
  Buffer *bytes = new_buffer();
  buffer_zero_extend(bytes, size);
  return buffer_text(bytes);
}

static void assert_unpacks_too_far(Text bytes) {
  Error error = {0};
  ck_assert_ptr_null(try_import(bytes, DEFAULT_RUN_SIZE, &error));
  assert_over_limit(&error, "--max-unpacked-size");
}

static const int FILTERS[] = {ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD,
                              ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_BZIP2};

START_TEST(a_file_may_unpack_to_exactly_the_limit) {
  Text bytes = compressed(FILTERS[_i], folded_lines(64 * KIB));
  limits.unpacked_size = (int64_t)64 * KIB;
  ck_assert_str_eq(folded(import(bytes), "samples"), "main;parse;id 4096");
  limits.unpacked_size--;
  assert_unpacks_too_far(bytes);
}
END_TEST

START_TEST(a_layer_counts_although_the_next_drops_it) {
  Buffer *padded = new_buffer();
  buffer_add(padded, compressed(ARCHIVE_FILTER_GZIP, folded_lines(KIB)));
  buffer_add(padded, zeros((size_t)2 * MIB));
  limits.unpacked_size = MIB;
  assert_unpacks_too_far(compressed(ARCHIVE_FILTER_GZIP, buffer_text(padded)));
}
END_TEST

START_TEST(archives_in_archives_share_one_count) {
  Packing zip = {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "part", 3, 0};
  Text bytes = pack(zip, pack(zip, compressed(ARCHIVE_FILTER_GZIP, folded_lines(100 * KIB))));
  limits.unpacked_size = MIB;
  ck_assert_str_eq(rows(import(bytes), "SELECT count(*) FROM sources"), "[9]");
  limits.unpacked_size = (int64_t)800 * KIB;
  assert_unpacks_too_far(bytes);
}
END_TEST

static const Packing SKIPPED[] = {
    {ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_GZIP, ".hidden", 1, 0},
    {ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_BZIP2, ".hidden", 1, 0},
    {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, ".hidden", 1, 0},
    {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "no trace", 1, 0},
    {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, ".hidden", 1, -1},
};

START_TEST(what_is_unpacked_only_to_be_skipped_counts) {
  limits.unpacked_size = (int64_t)12 * MIB;
  assert_unpacks_too_far(pack(SKIPPED[_i], text_of(repeated("<html>          ", MIB))));
}
END_TEST

START_TEST(the_holes_of_a_sparse_member_count) {
  Packing tar = {ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_NONE, "part", 1, 4LL * MIB};
  Text bytes = pack(tar, folded_lines(KIB));
  ck_assert_uint_lt(bytes.size, MIB);
  limits.unpacked_size = MIB;
  assert_unpacks_too_far(bytes);
}
END_TEST

// String size and nesting

#define EVENT(name, more) "{'ph':'i','ts':1,'name':'" name "'" more "}"
#define SPEEDSCOPE(name)                                                                         \
  "{'$schema':'https://www.speedscope.app/file-format-schema.json','shared':{'frames':[{'name':" \
  "'a'}]},'profiles':[{'type':'sampled','unit':'none','name':" name                              \
  ",'samples':[[0]],'weights':[1]}]}"
#define DUMP_START "\4\10{\11:\11mode:\13custom:\13frames{\6i\6{\6:\11name\"\6a:\10raw[\10i\6i\6i\7"

// Each has a text of 300 bytes at its %s.
static const struct {
  const char *pattern;
  const char *warnings;
} LONG_TEXTS[] = {
    {"a 1\n%s 1\nb 1\n", "too_large"},
    {"a 1\nb 1\n%s 1", "too_large"},
    {"[" EVENT("a", "") "," EVENT("%s", "") "," EVENT("b", "") "]", "too_large"},
    {"{'traceEvents':[" EVENT("a", "") "],'note':'%s'}", "too_large"},
    {SPEEDSCOPE("'%s'"), "too_large"},
    {DUMP_START ":\15metadata\"\2\x2C\1%s", "broken_rest too_large"},
};

static void assert_warns_of(Trace *trace, const char *kinds, const char *text) {
  ck_assert_str_eq(warning_kinds(trace), kinds);
  ck_assert_ptr_nonnull(strstr(rows(trace, "SELECT message FROM warnings"), text));
}

START_TEST(a_lowered_string_size_holds_in_each_reader) {
  Text bytes = json(format(LONG_TEXTS[_i].pattern, repeated("x", 300)));
  limits.string_size = 400;
  ck_assert_ptr_null(strstr(warning_kinds(import(bytes)), "too_large"));
  limits.string_size = 200;
  assert_warns_of(import(bytes), LONG_TEXTS[_i].warnings, "over 200 bytes (--max-string-size)");
}
END_TEST

START_TEST(a_lowered_string_size_holds_in_protobuf) {
  Buffer *bytes = new_buffer();
  buffer_add(bytes, fixture("go-cpu.pb.gz"));
  buffer_printf(bytes, "\x32\x80\x10%2048s", "");  // one more string
  ck_assert_str_eq(warning_kinds(import(buffer_text(bytes))), "");
  limits.string_size = 2047;
  assert_warns_of(import(buffer_text(bytes)), "broken_rest too_large", "--max-string-size");
}
END_TEST

START_TEST(the_string_size_can_be_raised) {
  limits.string_size = 0;
  Trace *trace = import(json(format("[" EVENT("a", ",'args':{'a':'%*s'}") "]", 65 * MIB, "")));
  ck_assert_str_eq(rows(trace, "SELECT length(args) FROM slices"), format("[%d]", 65 * MIB + 8));
}
END_TEST

// Args that nest `depth` deep. `innermost` is their one value.
static Text deep_event(int depth, const char *innermost) {
  return json(format("[" EVENT("a", "") "," EVENT("deep", ",'args':%s%s%s") "," EVENT("b", "") "]",
                     repeated("{'k':", depth), innermost, repeated("}", depth)));
}

static const struct {
  int limit;
  int deepest;
} NESTINGS[] = {{3, 3}, {512, 512}, {1500, 1500}, {0, NESTING_CEILING}, {MIB, NESTING_CEILING}};

START_TEST(nesting_ends_at_the_limit_with_or_without_a_repair) {
  static const char *const VALUES[] = {"1", "NaN"};
  static const char *const WARNINGS[] = {"", "bare_word"};
  limits.nesting = NESTINGS[_i].limit;
  int deepest = NESTINGS[_i].deepest;
  for (size_t i = 0; i < COUNT_OF(VALUES); i++) {
    ck_assert_str_eq(warning_kinds(import(deep_event(deepest, VALUES[i]))), WARNINGS[i]);
    Trace *trace = import(deep_event(deepest + 1, VALUES[i]));
    ck_assert_str_eq(rows(trace, "SELECT name FROM slices"), "['a'],['b']");
    assert_warns_of(trace, "broken_json too_deep", format("%d deep (--max-nesting)", deepest));
  }
}
END_TEST

START_TEST(a_lowered_nesting_holds_in_marshal) {
  Text bytes = text_of(format(DUMP_START ":\15metadata%s0", repeated("[\6", 20)));
  ck_assert_str_eq(warning_kinds(import(bytes)), "");
  limits.nesting = 10;
  assert_warns_of(import(bytes), "too_deep too_large", "--max-nesting");
}
END_TEST

START_TEST(stored_args_are_read_whatever_the_nesting_is_now) {
  limits.nesting = 0;
  Trace *trace = import(deep_event(NESTING_CEILING, "7"));
  limits.nesting = 2;
  ck_assert_str_eq(rows(trace, "SELECT length(key), int_value FROM args"),
                   format("[%zu,7]", strlen("args") + strlen(".k") * NESTING_CEILING));
}
END_TEST

// Import memory

static Trace *import_within(int64_t memory, Text bytes, Error *error) {
  Conversion conversion = {.source_name = "test",
                           .output = new_path(),
                           .space = {scratch_directory(), DEFAULT_RUN_SIZE},
                           .progress = &(Progress){0}};
  limits.import_memory = memory;
  Budget budget;
  budget_begin(&budget, BUDGET_IMPORT);
  convert(memory_stream(bytes, SIZE_MAX), &conversion, error);
  return budget_end(&budget, error) ? open_trace(conversion.output) : NULL;
}

START_TEST(an_import_stops_at_its_memory_limit) {
  Buffer *lines = new_buffer();
  for (int i = 0; i < 400000; i++) buffer_printf(lines, "main;function_%d 1\n", i);
  Error error = {0};
  ck_assert_ptr_null(import_within(16LL * MIB, buffer_text(lines), &error));
  assert_over_limit(&error, "distinct stacks, the import needs more memory than the limit of 16 "
                            "MiB; --max-import-memory");
}
END_TEST

START_TEST(the_window_of_zstd_counts) {
  // A frame that asks for a window of 128 MiB, and has one raw block of six bytes.
  Text frame = TEXT("\x28\xb5\x2f\xfd\x00\x88\x31\x00\x00"
                    "a;b 1\n");
  Error error = {0};
  ck_assert_ptr_nonnull(import_within(200LL * MIB, frame, &error));
  ck_assert_ptr_null(import_within(100LL * MIB, frame, &error));
  assert_over_limit(&error, "--max-import-memory");
}
END_TEST

static const char *const RECORDINGS[] = {"torch.json.gz",          "py-spy.speedscope.json.gz",
                                         "go-heap.pb.gz",          "stackprof-wall.dump.gz",
                                         "app.cpuprofile.gz",      "inlined.perf.txt.gz",
                                         "memory-gc-line.Rprof.gz"};

START_TEST(an_import_is_right_or_refused_under_any_memory_limit) {
  Text bytes = read_source_file(format("tests/fixtures/%s", RECORDINGS[_i]));
  Trace *trace = NULL;
  for (int64_t memory = 64LL * KIB; !trace; memory += memory / 32) {
    ck_assert_int_lt(memory, 100LL * MIB);
    Error error = {0};
    trace = import_within(memory, bytes, &error);
    if (!trace) assert_over_limit(&error, "--max-import-memory");
  }
  ck_assert_str_eq(stacks_of(trace, ""), stacks_of(import(bytes), ""));
}
END_TEST

// Query memory and disk

static const char *const HUNGRY_QUERIES[] = {
    NUMBERS(1e7) "SELECT length(group_concat(i)) FROM n",
    NUMBERS(1e7) "SELECT json_group_array(i) FROM n",
    "WITH RECURSIVE s(t) AS (SELECT 'x' UNION ALL SELECT t || t FROM s) SELECT max(length(t)) FROM "
    "s",
    NUMBERS(1e7) "SELECT median(i), median(-i), median(i + 1) FROM n",
    "SELECT zeroblob(5 << 20)",
    "SELECT length(stack_text(2, printf('%.5000000c', '-'))) FROM stacks",
    "SELECT printf('%.100000c', 'a') REGEXP '^(a|b)*$'",
};

START_TEST(a_query_stops_at_its_memory_limit) {
  Trace *trace = small_trace();
  limits.query_memory = (int64_t)8 * MIB;
  Error error = {0};
  ck_assert_ptr_null(try_rows(trace, HUNGRY_QUERIES[_i], &error));
  assert_over_limit(&error, "8 MiB; --max-query-memory");
}
END_TEST

START_TEST(memory_that_a_query_has_freed_does_not_count) {
  Trace *trace = small_trace();
  limits.query_memory = (int64_t)8 * MIB;
  ck_assert_str_eq(rows(trace, NUMBERS(100) "SELECT sum(length(hex(zeroblob(1e6 + i)))) FROM n"),
                   "[200010100]");
}
END_TEST

START_TEST(json_ends_properly_before_a_row_that_is_too_large) {
  Trace *trace = small_trace();
  limits.query_memory = (int64_t)8 * MIB;
  Error error = {0};
  Buffer *out = new_buffer();
  Query *query = query_start(trace, TEXT("SELECT 1 AS a UNION ALL SELECT zeroblob(5 << 20)"),
                             (QueryOptions){.format = ROWS_JSON}, &error);
  ck_assert(!query_write(query, out, SIZE_MAX, &error) && buffer_pad(out));
  query_destroy(query);
  ck_assert_str_eq(out->data,
                   json(format("{'columns':['a'],'rows':[\n[1]],'error':{'code':'over_limit',"
                               "'message':'%s'}}\n",
                               error.message))
                       .data);
}
END_TEST

static const char *const USUAL_QUERIES[] = {
    "SELECT name, sum(self_dur), max(args), median(dur) FROM slices GROUP BY 1",
    "SELECT name, total FROM top() LIMIT 20",
    "SELECT count(*), max(key) FROM args WHERE key REGEXP 'Dims'",
    "SELECT max(stack_text(id)) FROM stacks",
};

// The trace lives on, as in the daemon's pool, with whatever each refusal has left in its caches.
START_TEST(a_query_is_right_or_refused_under_any_memory_limit) {
  Trace *reference = example_trace();
  const char *expected = rows(reference, USUAL_QUERIES[_i]);
  Trace *trace = open_trace(reference->path.text);
  const char *answer = NULL;
  for (limits.query_memory = KIB; !answer; limits.query_memory += limits.query_memory / 32) {
    ck_assert_int_lt(limits.query_memory, 100LL * MIB);
    Error error = {0};
    answer = try_rows(trace, USUAL_QUERIES[_i], &error);
    if (!answer) assert_over_limit(&error, "--max-query-memory");
  }
  ck_assert_str_eq(answer, expected);
}
END_TEST

static const char *const EXPORTS[] = {"folded", "pprof", "speedscope", "chrome", "svg", "sqlite"};

START_TEST(an_export_is_right_or_refused_under_any_memory_limit) {
  Trace *trace = import(fixture("torch.json.gz"));
  Text expected = exported(open_trace(trace->path.text), EXPORTS[_i], "");
  Text bytes = NO_TEXT;
  for (limits.query_memory = KIB; !bytes.data; limits.query_memory += limits.query_memory / 16) {
    ck_assert_int_lt(limits.query_memory, 100LL * MIB);
    Error error = {0};
    bytes = try_export(analysis_of(trace, NULL, ""), EXPORTS[_i], &error);
    if (!bytes.data) assert_over_limit(&error, "--max-query-memory");
  }
  ck_assert(text_equal(bytes, expected));
}
END_TEST

static const char *const SPILLING_QUERIES[] = {
    NUMBERS(1e4) "SELECT i, zeroblob(1000) FROM n ORDER BY -i LIMIT -1 OFFSET 9999",
    NUMBERS(1e4) "SELECT count(*) FROM (SELECT i FROM n GROUP BY printf('%1000d', i))",
    NUMBERS(1e4) "SELECT count(DISTINCT printf('%900d', i)) FROM n",
    "CREATE TEMP TABLE t AS " NUMBERS(1e4) "SELECT zeroblob(1000) FROM n; SELECT count(*) FROM t",
    NUMBERS(6e5) "SELECT median(i * 0.7) FROM n",
};

START_TEST(a_query_stops_at_its_disk_limit) {
  Trace *trace = small_trace();
  const char *expected = rows(trace, SPILLING_QUERIES[_i]);
  limits.query_disk = (int64_t)64 * MIB;
  ck_assert_str_eq(rows(trace, SPILLING_QUERIES[_i]), expected);
  limits.query_disk = MIB;
  Error error = {0};
  ck_assert_ptr_null(try_rows(trace, SPILLING_QUERIES[_i], &error));
  assert_over_limit(&error, "1 MiB; --max-query-disk");
}
END_TEST

START_TEST(disk_that_a_query_has_freed_does_not_count) {
  Trace *trace = small_trace();
  limits.query_disk = (int64_t)16 * MIB;
  const char *sort = format("%s;", SPILLING_QUERIES[1]);
  ck_assert_str_eq(rows(trace, format("%s%s%s", sort, sort, sort)), "[10000]");
}
END_TEST

TEST_FILE(limits) {
  tcase_add_checked_fixture(tests, save_limits, restore_limits);
  tcase_add_test(tests, memory_is_refunded_only_to_its_payer);
  tcase_add_test(tests, a_failed_allocation_is_not_blamed_on_the_limit);
  tcase_add_test(tests, helper_threads_share_the_budget_but_reports_do_not);
  tcase_add_test(tests, a_spool_pays_for_its_file_until_it_is_freed);
  tcase_add_test(tests, a_large_buffer_spills_and_may_outlive_its_budget);
  tcase_add_test(tests, a_spilled_buffer_pays_for_its_file_until_it_is_freed);
  tcase_add_test(tests, a_buffer_that_the_disk_limit_has_no_room_for_stays_in_memory);
  tcase_add_test(tests, no_array_of_an_import_outgrows_the_memory_limit);
  tcase_add_test(tests, a_failure_to_spill_is_reported_with_its_cause);
  ADD_EACH(tests, a_file_may_unpack_to_exactly_the_limit, FILTERS);
  tcase_add_test(tests, a_layer_counts_although_the_next_drops_it);
  tcase_add_test(tests, archives_in_archives_share_one_count);
  ADD_EACH(tests, what_is_unpacked_only_to_be_skipped_counts, SKIPPED);
  tcase_add_test(tests, the_holes_of_a_sparse_member_count);
  ADD_EACH(tests, a_lowered_string_size_holds_in_each_reader, LONG_TEXTS);
  tcase_add_test(tests, a_lowered_string_size_holds_in_protobuf);
  tcase_add_test(tests, the_string_size_can_be_raised);
  ADD_EACH(tests, nesting_ends_at_the_limit_with_or_without_a_repair, NESTINGS);
  tcase_add_test(tests, a_lowered_nesting_holds_in_marshal);
  tcase_add_test(tests, stored_args_are_read_whatever_the_nesting_is_now);
  tcase_add_test(tests, an_import_stops_at_its_memory_limit);
  tcase_add_test(tests, the_window_of_zstd_counts);
  ADD_EACH(tests, an_import_is_right_or_refused_under_any_memory_limit, RECORDINGS);
  ADD_EACH(tests, a_query_stops_at_its_memory_limit, HUNGRY_QUERIES);
  tcase_add_test(tests, memory_that_a_query_has_freed_does_not_count);
  tcase_add_test(tests, json_ends_properly_before_a_row_that_is_too_large);
  ADD_EACH(tests, a_query_is_right_or_refused_under_any_memory_limit, USUAL_QUERIES);
  ADD_EACH(tests, an_export_is_right_or_refused_under_any_memory_limit, EXPORTS);
  ADD_EACH(tests, a_query_stops_at_its_disk_limit, SPILLING_QUERIES);
  tcase_add_test(tests, disk_that_a_query_has_freed_does_not_count);
}
