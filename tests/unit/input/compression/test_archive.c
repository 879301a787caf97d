#include <archive.h>
#include <archive_entry.h>

#include "support/analyses.h"

typedef struct {
  const char *name;  // a directory's ends in a slash
  Text bytes;
} Member;

// A member whose bytes start with one of these is a link to the path that follows.
#define HARD_LINK "=> "
#define SYMBOLIC_LINK "-> "

typedef struct {
  int format;
  int filter;
  const char *options;
} Packing;

static const Packing PACKINGS[] = {
    {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, ""},
    {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "compression=store"},
    {ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "zip64"},
    {ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_NONE, ""},
    {ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_GZIP, ""},
    {ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_XZ, "compression-level=0"},
    {ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FILTER_BZIP2, ""},
};

enum { ZIP, STORED_ZIP, TAR = 3 };

static la_ssize_t collect(struct archive *writer, void *out, const void *bytes, size_t size) {
  (void)writer;
  return buffer_append(out, bytes, size) ? (la_ssize_t)size : -1;
}

static void make_link(struct archive_entry *entry, Text bytes) {
  if (text_starts_with(bytes, TEXT(HARD_LINK))) {
    archive_entry_set_hardlink(entry, bytes.data + strlen(HARD_LINK));
    archive_entry_set_size(entry, 0);
  } else if (text_starts_with(bytes, TEXT(SYMBOLIC_LINK))) {
    archive_entry_set_filetype(entry, AE_IFLNK);
    archive_entry_set_symlink(entry, bytes.data + strlen(SYMBOLIC_LINK));
    archive_entry_set_size(entry, 0);
  }
}

static Text pack(Packing packing, const Member *members, size_t count) {
  Buffer *out = new_buffer();
  struct archive *writer = archive_write_new();
  REQUIRE(!archive_write_set_format(writer, packing.format) &&
          !archive_write_add_filter(writer, packing.filter) &&
          !archive_write_set_options(writer, packing.options) &&
          !archive_write_set_bytes_in_last_block(writer, 1) &&
          !archive_write_open(writer, out, NULL, collect, NULL));
  for (const Member *member = members; member < members + count; member++) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, member->name);
    archive_entry_set_filetype(entry, member->bytes.data ? AE_IFREG : AE_IFDIR);
    archive_entry_set_size(entry, (la_int64_t)member->bytes.size);
    make_link(entry, member->bytes);
    REQUIRE(!archive_write_header(writer, entry));
    if (member->bytes.size) archive_write_data(writer, member->bytes.data, member->bytes.size);
    archive_entry_free(entry);
  }
  REQUIRE(!archive_write_free(writer));
  return buffer_text(out);
}

#define PACK(packing, ...) \
  pack(packing, (const Member[]){__VA_ARGS__}, COUNT_OF(((const Member[]){__VA_ARGS__})))

static const char *refusal(Text bytes) {
  Error error = {0};
  ck_assert_ptr_null(try_import(bytes, DEFAULT_RUN_SIZE, &error));
  ck_assert_int_eq(error.code, ERROR_BAD_INPUT);
  return format("%s", error.message);
}

START_TEST(reads_a_source_for_each_trace) {
  Trace *trace = import(PACK(
      PACKINGS[_i], {"run/", NO_TEXT}, {"./run/a.txt", TEXT("a;b 1\n")},
      {"run/.DS_Store", TEXT("x 100\n")}, {"__MACOSX/run/a.txt", TEXT("x 100\n")},
      {"README", TEXT("These are profiles.\n")}, {"empty", TEXT("")},
      {"large.html", text_of(repeated("<html>\n", 100000))},
      {"run/go.pb.gz", read_source_file("tests/fixtures/go-cpu.pb.gz")}, {"b.txt", TEXT("a 2\n")}));
  ck_assert_str_eq(rows(trace, "SELECT name, format FROM sources"),
                   "['run/a.txt','folded'],['run/go.pb.gz','pprof'],['b.txt','folded']");
  ck_assert_str_eq(stacks_of(trace, "source=txt"), "a 2, a;b 1");
  ck_assert_str_eq(
      rows(trace, "SELECT kind, substr(message, 1, instr(message, ':') - 1) FROM warnings"),
      "['skipped_file','README was skipped'],['skipped_file','empty was skipped'],"
      "['skipped_file','large.html was skipped']");
}
END_TEST

START_TEST(refuses_one_without_a_trace) {
  ck_assert_ptr_nonnull(strstr(refusal(PACK(PACKINGS[_i], {"README", TEXT("Hello there.\n")})),
                               "it holds no trace: README was skipped"));
  ck_assert_str_eq(refusal(PACK(PACKINGS[_i], {"run/", NO_TEXT})), "it holds no files");
}
END_TEST

START_TEST(reads_one_file_packed_with_xz_or_bzip2) {
  Packing raw = {ARCHIVE_FORMAT_RAW, _i ? ARCHIVE_FILTER_XZ : ARCHIVE_FILTER_BZIP2, ""};
  Trace *trace = import(PACK(raw, {"x", TEXT("a 2\n")}));
  ck_assert_str_eq(rows(trace, "SELECT name FROM sources"), "['test']");
  ck_assert_str_eq(stacks_of(trace, ""), "a 2");
  ck_assert_ptr_nonnull(strstr(refusal(PACK(raw, {"x", TEXT("<html>")})), "HTML"));
}
END_TEST

START_TEST(names_the_files_of_inner_archives_apart) {
  Text inner = PACK(PACKINGS[_i], {"a.txt", TEXT("a 2\n")});
  Trace *trace = import(PACK(PACKINGS[TAR], {"one", inner}, {"two", inner}));
  ck_assert_str_eq(rows(trace, "SELECT name FROM sources"), "['one/a.txt'],['two/a.txt']");
  ck_assert_str_eq(stacks_of(trace, ""), "a 4");
}
END_TEST

START_TEST(bounds_how_deep_archives_lie) {
  Text bytes = TEXT("a 2\n");
  for (int depth = 0; depth < 4; depth++) bytes = PACK(PACKINGS[ZIP], {"x", bytes});
  ck_assert_str_eq(stacks_of(import(bytes), ""), "a 2");
  ck_assert_ptr_nonnull(strstr(refusal(PACK(PACKINGS[ZIP], {"x", bytes})), "deep in each other"));
}
END_TEST

START_TEST(refuses_an_encrypted_zip) {
  Buffer *bytes = new_buffer();
  buffer_add(bytes, PACK(PACKINGS[STORED_ZIP], {"a.txt", TEXT("a 2\n")}));
  enum { FLAGS_OFFSET = 6 };
  bytes->data[FLAGS_OFFSET] |= 1;
  ck_assert_str_eq(refusal(buffer_text(bytes)), "the archive is encrypted; unpack it first");
}
END_TEST

START_TEST(refuses_a_zip_with_a_method_that_it_lacks) {
  enum { METHOD_OFFSET = 8, DEFLATE64 = 9, IMPLODE = 6 };
  Text bytes = PACK(PACKINGS[ZIP], {"a.txt", TEXT("a 2\n")}, {"b.txt", TEXT("b 2\n")});
  char *second = (char *)text_find(text_after(bytes, 1), TEXT("PK\x03\x04"));
  second[METHOD_OFFSET] = _i ? IMPLODE : DEFLATE64;
  const char *message = refusal(bytes);
  ck_assert_msg(strstr(message, "b.txt") && strstr(message, _i ? "implod" : "Deflate64") &&
                    !strstr(message, "damaged"),
                "%s", message);
}
END_TEST

START_TEST(counts_each_link_as_a_source) {
  Trace *trace =
      import(PACK(PACKINGS[_i], {"x/early", TEXT(SYMBOLIC_LINK "../y/./b")}, {"./a", TEXT("a 2\n")},
                  {"y/b", TEXT(HARD_LINK "./a")}, {"a", TEXT(HARD_LINK "a")}, {"d", TEXT("d 1\n")},
                  {"lost", TEXT(SYMBOLIC_LINK "/d")}));
  ck_assert_str_eq(stacks_of(trace, ""), "a 6, d 1");
  ck_assert_str_eq(rows(trace, "SELECT name FROM sources"), "['a'],['d'],['x/early'],['y/b']");
  ck_assert_str_eq(rows(trace, "SELECT substr(message, 1, instr(message, ',') - 1) FROM warnings"),
                   "['lost was skipped: it is a link to /d']");
}
END_TEST

START_TEST(notices_a_wrong_checksum) {
  Text bytes = PACK(PACKINGS[ZIP], {"a.txt", TEXT("a;b 2\n")}, {"b.txt", TEXT("c 1\n")});
  ((char *)text_find(bytes, TEXT("PK\x07\x08")))[4] ^= 1;
  Trace *trace = import(bytes);
  ck_assert_ptr_nonnull(strstr(warning_kinds(trace), "damaged_archive"));
  ck_assert_str_eq(stacks_of(trace, "source=b.txt"), "c 1");
}
END_TEST

static Text three_members(Packing packing) {
  return PACK(packing, {"a", text_of(repeated("a;b 1\n", 100))}, {"b", TEXT("c 1\n")},
              {"c", text_of(repeated("d 1\n", 200))});
}

START_TEST(loses_nothing_silently_when_cut) {
  Text bytes = three_members(PACKINGS[_i]);
  random_seed(_i);
  for (size_t round = 0; round < 24; round++) {
    // A tar's records are 512 bytes long.
    size_t size = round < 8 ? 512 * (round + 1) : (size_t)random_below((int64_t)bytes.size);
    if (size >= bytes.size) continue;
    Error error = {0};
    Trace *cut = try_import((Text){bytes.data, size}, DEFAULT_RUN_SIZE, &error);
    ck_assert_msg(cut ? *warning_kinds(cut) || !strcmp(stacks_of(cut, ""), "a;b 100, c 1, d 200")
                      : error.code == ERROR_BAD_INPUT && !strstr(error.message, "deep"),
                  "after %zu bytes: %s", size, error.message);
  }
}
END_TEST

START_TEST(survives_damage) {
  Text bytes = three_members(PACKINGS[_i]);
  random_seed(_i);
  for (int round = 0; round < 12; round++) {
    Buffer *damaged = new_buffer();
    buffer_add(damaged, bytes);
    damaged->data[random_below((int64_t)bytes.size)] ^= 0x55;
    Error error = {0};
    ck_assert_msg(try_import(buffer_text(damaged), DEFAULT_RUN_SIZE, &error) ||
                      (error.code == ERROR_BAD_INPUT && !strstr(error.message, "deep")),
                  "%s", error.message);
  }
}
END_TEST

TEST_FILE(archive) {
  ADD_EACH(tests, reads_a_source_for_each_trace, PACKINGS);
  ADD_EACH(tests, refuses_one_without_a_trace, PACKINGS);
  tcase_add_loop_test(tests, reads_one_file_packed_with_xz_or_bzip2, 0, 2);
  ADD_EACH(tests, names_the_files_of_inner_archives_apart, PACKINGS);
  tcase_add_test(tests, bounds_how_deep_archives_lie);
  tcase_add_test(tests, refuses_an_encrypted_zip);
  tcase_add_loop_test(tests, refuses_a_zip_with_a_method_that_it_lacks, 0, 2);
  tcase_add_loop_test(tests, counts_each_link_as_a_source, TAR, COUNT_OF(PACKINGS));
  tcase_add_test(tests, notices_a_wrong_checksum);
  ADD_EACH(tests, loses_nothing_silently_when_cut, PACKINGS);
  ADD_EACH(tests, survives_damage, PACKINGS);
}
