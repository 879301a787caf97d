#include "builder/dictionary.h"
#include "support/support.h"

// NO_TEXT, or one of the first `count` numbered texts.
static Text random_text(int64_t count) {
  int64_t number = random_below(count + 1);
  return number ? text_of(format("text %d", (int)number)) : NO_TEXT;
}

static uint32_t id_of(Interner *interner, const char *description) {
  return interner_add(interner, text_of(description), &(Error){0});
}

static const char *shown(Text text) { return text.data ? text.data : "-"; }

START_TEST(frames_and_functions_are_numbered_by_first_appearance) {
  random_seed(_i);
  Dictionary dictionary = {0};
  Interner functions = {0};
  Interner frames = {0};
  Error error = {0};
  for (int i = 0; i < 2000; i++) {
    int name = random_below(2) ? i : (int)random_below(20);
    int address = (int)random_below(3);
    Frame frame = {text_of(address ? format("<%d at 0x%d>", name, address) : format("<%d>", name)),
                   .category = random_text(1)};
    bool is_slice = random_below(2);
    if (!is_slice) {
      frame.file = random_text(1);
      frame.line = random_below(2);
    }
    FrameId id = is_slice ? dictionary_named_frame(&dictionary, frame.name, frame.category, &error)
                          : dictionary_frame(&dictionary, &frame, &error);
    const char *function = format("%d %s", name, shown(frame.file));
    REQUIRE(dictionary_function_of(&dictionary, id) == id_of(&functions, function));
    REQUIRE(id == id_of(&frames, format("%s %d %s %d", function, address, shown(frame.category),
                                        (int)frame.line)));
    REQUIRE(dictionary_frame_at_line(&dictionary, id, frame.line, &error) == id);
  }
  dictionary_free(&dictionary);
  interner_free(&functions);
  interner_free(&frames);
}
END_TEST

TEST_FILE(dictionary) {
  tcase_add_loop_test(tests, frames_and_functions_are_numbered_by_first_appearance, 0, 2);
}
