// What the fuzz targets have found, each with the right result.
#include "input/compression/gzip.h"
#include "input/json/window.h"
#include "support/readers.h"

// Deflate blocks that start with a match of 258 bytes, from further back than there is anything and
// with a distance code that does not exist.
static const char *const BAD_MATCHES[] = {"\x1B\xBD", "\x1B\x7D"};

START_TEST(a_bad_match_in_gzip_gives_only_bytes_of_the_file) {
  enum { MAX_MATCH_LENGTH = 258 };
  Text plain = text_of(repeated("0123456789", 100));
  Buffer *packed = new_buffer();
  buffer_add(packed, TEXT("\x1F\x8B\x08\0\0\0\0\0\0\0"));
  buffer_add(packed, TEXT("\0\xE8\x03\x17\xFC"));  // a stored block of 1000 bytes
  buffer_add(packed, plain);
  buffer_add(packed, text_of(BAD_MATCHES[_i]));
  // ISA-L takes another path when few bytes are left.
  for (int round = 0; round < 40; round++) {
    buffer_add(packed, round ? TEXT("\0") : TEXT("\0\0"));
    Error error = {0};
    Warnings warnings = WARNINGS_INIT;
    Window source = window_open(memory_stream(buffer_text(packed), SIZE_MAX));
    Window window = window_open(gzip_open(&source, INFLATE_FASTEST, &warnings, &error));
    ck_assert(window_fill(&window, SIZE_MAX, &error));
    ck_assert(text_starts_with(plain, window_text(&window)));
    ck_assert_uint_ge(window_size(&window), plain.size - MAX_MATCH_LENGTH);
    WarningTally damage = warnings_tally(&warnings, WARNING_COMPRESSION_DAMAGED);
    ck_assert_int_eq(damage.count, 1);
    ck_assert_int_le(damage.first_offset, packed->size);
    window_close(&window);
  }
}
END_TEST

// If the truncated escape counted as invalid, the backslashes before it would become literal.
START_TEST(a_window_may_end_inside_an_escape) {
  Text text = json("{'a':'say \\'b\\': \\ud83d\\ude00\\n'}");
  for (size_t chunk_size = 1; chunk_size <= text.size; chunk_size++) {
    Window window = window_open(memory_stream(text, chunk_size));
    JsonPeek peek;
    ck_assert(json_peek(&window, 1000, new_buffer(), &peek, &(Error){0}));
    ck_assert_int_eq(peek.outcome, JSON_FOUND);
    ck_assert(text_equal(peek.value, text) && !peek.repairs);
    window_close(&window);
  }
}
END_TEST

TEST_FILE(findings) {
  ADD_EACH(tests, a_bad_match_in_gzip_gives_only_bytes_of_the_file, BAD_MATCHES);
  tcase_add_test(tests, a_window_may_end_inside_an_escape);
}
