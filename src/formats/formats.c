#include "formats/formats.h"

#include "base/numbers.h"
#include "formats/chrome.h"
#include "input/json_window.h"

static const Format FORMATS[] = {
    {"chrome", chrome_recognise, chrome_read},
};

// What people often have in place of a trace.
static const struct {
  const char *signature;
  const char *description;
} OTHER_FILES[] = {
    {"version https://git-lfs.", "a Git LFS pointer, not the file itself; run `git lfs pull`"},
    {"<?xml", "XML, not a trace; a failed download may have saved an error message"},
    {"<", "HTML, not a trace; a download may have saved a sign-in or error page"},
    {"PK\x03\x04", "a zip archive; unpack it first"},
    {"BZh", "packed with bzip2; try `bzcat FILE | traced import -`"},
    {"\xFD\x37zXZ", "packed with xz; try `xzcat FILE | traced import -`"},
    {"SQLite format 3", "an SQLite database, but not one that traced wrote"},
};

static bool is_plain_text(Text head) {
  for (size_t i = 0; i < head.size; i++) {
    if ((unsigned char)head.data[i] < '\t') return false;
  }
  return true;
}

static const char *describe_other_file(Text head) {
  enum { TAR_MAGIC_OFFSET = 257 };
  if (!head.size) return "empty";
  for (size_t i = 0; i < COUNT_OF(OTHER_FILES); i++) {
    if (text_starts_with(head, text_of(OTHER_FILES[i].signature)))
      return OTHER_FILES[i].description;
  }
  if (head.size > TAR_MAGIC_OFFSET &&
      text_starts_with(text_after(head, TAR_MAGIC_OFFSET), TEXT("ustar")) && !is_plain_text(head)) {
    return "a tar archive; unpack it first";
  }
  return NULL;
}

const Format *format_detect(Window *input, Error *error) {
  if (!window_fill(input, BYTE_ORDER_MARK.size, error)) return NULL;
  if (text_starts_with(window_text(input), BYTE_ORDER_MARK)) input->at += BYTE_ORDER_MARK.size;
  if (!json_window_skip_space(input, error) || !window_fill(input, FORMAT_HEAD_SIZE, error)) {
    return NULL;
  }
  Text head = {input->at, min_size(window_size(input), FORMAT_HEAD_SIZE)};
  const char *description = describe_other_file(head);
  for (size_t i = 0; !description && i < COUNT_OF(FORMATS); i++) {
    if (FORMATS[i].recognise(head)) return &FORMATS[i];
  }
  if (!description) {
    description = is_plain_text(head) ? "plain text in no format that traced reads"
                                      : "binary data in no format that traced reads";
  }
  error_set(error, ERROR_BAD_INPUT, "the file is %s (at byte %lld)", description,
            (long long)window_offset(input));
  return NULL;
}
