#include "support/support.h"

static Text random_letters(char *out, int64_t size) {
  for (int64_t i = 0; i < size; i++) out[i] = (char)('a' + random_below(3));
  return (Text){out, (size_t)size};
}

START_TEST(finds_what_memmem_finds) {
  random_seed(1);
  for (int i = 0; i < 3000; i++) {
    char memory[2][200];
    Text text = random_letters(memory[0], 1 + random_below(i % 2 ? 200 : 8));
    Text part = random_letters(memory[1], random_below(7));
    REQUIRE(text_find(text, part) == memmem(text.data, text.size, part.data, part.size));
  }
}
END_TEST

TEST_FILE(text) { tcase_add_test(tests, finds_what_memmem_finds); }
