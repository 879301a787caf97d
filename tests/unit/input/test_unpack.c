#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "input/compression/gzip.h"
#include "input/compression/zstd.h"
#include "input/unpack.h"
#include "support/support.h"

// The tests that loop over this run once with each way to unpack.
typedef enum { GZIP_FASTEST, GZIP_ZLIB, ZSTD, PACKING_COUNT } Packing;

// With every optional field of the header; mgzip and bgzip write the extra one.
static void add_gzip_member(Buffer *out, Text plain, int level) {
  z_stream zlib = {.next_in = (const Bytef *)plain.data, .avail_in = (uInt)plain.size};
  gz_header header = {.extra = (Bytef *)"IG\4\0\1\2\3\4",
                      .extra_len = 8,
                      .name = (Bytef *)"trace.json",
                      .comment = (Bytef *)"comment",
                      .hcrc = 1};
  deflateInit2(&zlib, level, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  deflateSetHeader(&zlib, &header);
  zlib.avail_out = (uInt)deflateBound(&zlib, plain.size) + 100;
  buffer_reserve(out, zlib.avail_out);
  zlib.next_out = (Bytef *)out->data + out->size;
  REQUIRE(deflate(&zlib, Z_FINISH) == Z_STREAM_END);
  out->size += zlib.total_out;
  deflateEnd(&zlib);
}

static void add_member(Buffer *out, Text plain, int packing) {
  if (packing != ZSTD) {
    add_gzip_member(out, plain, (int)random_below(4) * 3);
    return;
  }
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  size_t room = ZSTD_compressBound(plain.size);
  buffer_reserve(out, room);
  out->size += ZSTD_compress2(context, out->data + out->size, room, plain.data, plain.size);
  ZSTD_freeCCtx(context);
}

static Text random_text(size_t size) {
  Buffer *text = new_buffer();
  while (text->size < size) buffer_printf(text, "word%d ", (int)random_below(500));
  return (Text){buffer_text(text).data, size};
}

typedef struct {
  Text plain;
  const char *warnings;
} Result;

static Result drain(Window *window, Warnings *warnings) {
  Error error = {0};
  Buffer *plain = new_buffer();
  while (window_fill(window, 1, &error) && window_size(window)) {
    buffer_add(plain, window_text(window));
    window->at = window->end;
  }
  window_close(window);
  REQUIRE(!error_occurred(&error));
  const char *names = "";
  for (WarningKind kind = 0; kind < WARNING_KIND_COUNT; kind++) {
    if (warnings_tally(warnings, kind).count) names = format("%s%s", names, warning_name(kind));
  }
  return (Result){buffer_text(plain), names};
}

static Result decode(Text packed, size_t chunk_size, int packing) {
  Warnings warnings = WARNINGS_INIT;
  Window source = window_open(memory_stream(packed, chunk_size));
  InflateEngine engine = packing == GZIP_ZLIB ? INFLATE_ZLIB : INFLATE_FASTEST;
  Window window = window_open(packing == ZSTD ? zstd_open(&source, &warnings, &(Error){0})
                                              : gzip_open(&source, engine, &warnings, &(Error){0}));
  return drain(&window, &warnings);
}

static Result detect_and_decode(Text packed) {
  Warnings warnings = WARNINGS_INIT;
  Window window;
  ck_assert(unpack(memory_stream(packed, 3), &warnings, &window, &(Error){0}));
  return drain(&window, &warnings);
}

START_TEST(members_join_wherever_the_input_is_split) {
  Buffer *packed = new_buffer();
  Buffer *plain = new_buffer();
  for (int i = 0; i < 12; i++) {
    Text part = random_text(i % 4 ? (size_t)random_below(700) : 0);
    add_member(packed, part, _i);
    buffer_add(plain, part);
  }
  buffer_zero_extend(packed, packed->size + 100);
  for (size_t chunk_size = 1; chunk_size < 100; chunk_size++) {
    Result result = decode(buffer_text(packed), chunk_size, _i);
    REQUIRE(text_equal(result.plain, buffer_text(plain)) && !*result.warnings);
  }
}
END_TEST

START_TEST(a_member_may_be_larger_than_every_buffer) {
  Text plain = random_text(3 << 20);
  Buffer *packed = new_buffer();
  add_member(packed, plain, _i);
  Result result = decode(buffer_text(packed), SIZE_MAX, _i);
  ck_assert(text_equal(result.plain, plain));
  ck_assert_str_eq(result.warnings, "");
}
END_TEST

START_TEST(a_cut_anywhere_keeps_a_prefix_and_warns) {
  Text plain = random_text(2000);
  Buffer *packed = new_buffer();
  add_member(packed, plain, _i);
  for (size_t size = 4; size < packed->size; size++) {
    Result result = decode((Text){packed->data, size}, SIZE_MAX, _i);
    REQUIRE(text_starts_with(plain, result.plain));
    REQUIRE(!strcmp(result.warnings, "compression_cut"));
    REQUIRE(size < packed->size - 4 || result.plain.size == plain.size);
  }
}
END_TEST

START_TEST(a_damaged_byte_is_reported_and_spares_the_other_members) {
  enum { HEADER_SIZE = 50 };
  Text first = random_text(300);
  Text middle = random_text(3000);
  Buffer *packed = new_buffer();
  add_member(packed, first, _i);
  size_t start = packed->size + HEADER_SIZE;
  add_member(packed, middle, _i);
  size_t end = packed->size;
  add_member(packed, random_text(200000), _i);  // a damaged length may reach this far
  add_member(packed, TEXT("the last member"), _i);
  for (size_t place = start; place < end; place += 37) {
    packed->data[place] ^= 0x55;
    Result result = decode(buffer_text(packed), SIZE_MAX, _i);
    REQUIRE(*result.warnings || text_find(result.plain, middle));
    REQUIRE(text_starts_with(result.plain, first));
    REQUIRE(text_find(result.plain, TEXT("the last member")));
    packed->data[place] ^= 0x55;
  }
}
END_TEST

START_TEST(junk_between_members_leaves_a_mark) {
  Buffer *packed = new_buffer();
  add_member(packed, TEXT("one"), _i);
  buffer_add(packed, TEXT("junk"));
  add_member(packed, TEXT("two"), _i);
  buffer_add(packed, TEXT("more junk"));
  Result result = decode(buffer_text(packed), SIZE_MAX, _i);
  ck_assert(text_equal(result.plain, TEXT("one\0\0\0\0two")));
  ck_assert_str_eq(result.warnings, "compression_junk");
}
END_TEST

START_TEST(layers_are_found_by_content) {
  Buffer *inner = new_buffer();
  Buffer *outer = new_buffer();
  add_member(inner, TEXT("[\0\"\0a\0\"\0\xE9\0\x3D\xD8\x00\xDE"), GZIP_ZLIB);
  buffer_add(outer, TEXT("\x50\x2A\x4D\x18\1\0\0\0!"));  // a skippable frame
  add_member(outer, buffer_text(inner), ZSTD);
  Result result = detect_and_decode(buffer_text(outer));
  ck_assert(text_equal(result.plain, TEXT("[\"a\"\u00E9\U0001F600")));
  ck_assert_str_eq(result.warnings, "");
}
END_TEST

START_TEST(broken_utf16_is_replaced) {
  Result result = detect_and_decode(TEXT("\xFE\xFF\0x\xD8\x3D\0y\0"));
  ck_assert(text_equal(result.plain, TEXT("\uFEFFx\uFFFDy\uFFFD")));
  ck_assert_str_eq(result.warnings, "invalid_unicode");
}
END_TEST

START_TEST(utf16_may_be_split_anywhere) {
  // A pair, a lone low surrogate, two high ones of which the second has its partner, and a cut
  // pair.
  Text packed = TEXT("\xFF\xFE\x3D\xD8\x00\xDE\x00\xDEx\0\x3D\xD8\x3D\xD8\x00\xDE\x3D\xD8");
  Warnings warnings = WARNINGS_INIT;
  Error error = {0};
  Window window;
  ck_assert(unpack(memory_stream(packed, (size_t)_i), &warnings, &window, &error));
  ck_assert(window_fill(&window, 100, &error));
  ck_assert_str_eq(window.at, "\uFEFF\U0001F600\uFFFDx\uFFFD\U0001F600\uFFFD");
  ck_assert_int_eq(warnings_tally(&warnings, WARNING_INVALID_UNICODE).count, 3);
  ck_assert_int_eq(warnings_tally(&warnings, WARNING_INVALID_UNICODE).first_offset, 7);
  window_close(&window);
}
END_TEST

START_TEST(endless_layers_are_refused) {
  Text packed = TEXT("[]");
  for (int i = 0; i < 20; i++) {
    Buffer *outer = new_buffer();
    add_member(outer, packed, GZIP_ZLIB);
    packed = buffer_text(outer);
  }
  Error error = {0};
  ck_assert_ptr_null(try_import(packed, DEFAULT_RUN_SIZE, &error));
  ck_assert_str_eq(error.message, "the file is packed more than 8 times over");
}
END_TEST

START_TEST(a_window_shows_what_was_read_ahead_whatever_is_asked_for) {
  random_seed(_i);
  Buffer *text = new_buffer();
  while (text->size < 9 << 20) buffer_add_int(text, (int64_t)text->size);
  Text whole = buffer_text(text);
  Error error = {0};
  Window window;
  ck_assert(unpack(memory_stream(whole, 70000), &(Warnings)WARNINGS_INIT, &window, &error));
  for (size_t offset = 0; offset < whole.size; offset = (size_t)window_offset(&window)) {
    size_t wanted = 1 + (size_t)random_below(random_below(9) ? STREAM_HEADROOM : 2 << 20);
    REQUIRE(window_fill(&window, wanted, &error) && !*window.end);
    REQUIRE(window_size(&window) >= min_size(wanted, whole.size - offset));
    REQUIRE(text_starts_with(text_after(whole, offset), window_text(&window)));
    window.at +=
        window_size(&window) - (size_t)random_below((int64_t)min_size(window_size(&window), 90000));
  }
  window_close(&window);
}
END_TEST

TEST_FILE(unpack) {
  tcase_add_loop_test(tests, a_window_shows_what_was_read_ahead_whatever_is_asked_for, 0, 4);
  tcase_add_loop_test(tests, members_join_wherever_the_input_is_split, 0, PACKING_COUNT);
  tcase_add_loop_test(tests, a_member_may_be_larger_than_every_buffer, 0, PACKING_COUNT);
  tcase_add_loop_test(tests, a_cut_anywhere_keeps_a_prefix_and_warns, 0, PACKING_COUNT);
  tcase_add_loop_test(tests, a_damaged_byte_is_reported_and_spares_the_other_members, 0,
                      PACKING_COUNT);
  tcase_add_loop_test(tests, junk_between_members_leaves_a_mark, 0, PACKING_COUNT);
  tcase_add_test(tests, layers_are_found_by_content);
  tcase_add_test(tests, broken_utf16_is_replaced);
  tcase_add_loop_test(tests, utf16_may_be_split_anywhere, 1, 20);
  tcase_add_test(tests, endless_layers_are_refused);
}
