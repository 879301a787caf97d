#include "base/numbers.h"
#include "http/form.h"
#include "support/support.h"

#define TYPE "Multipart/Form-Data; charset=UTF-8; Boundary=\"b :b\"; x=y"
#define PART(parameters, contents) \
  "--b :b\r\nContent-Disposition: form-data; " parameters "\r\n\r\n" contents "\r\n"
#define END "--b :b--"
#define CONTENTS "\r\n--b :\r\n--b :bx\r\n--b :b-\r\n\r\n--b :b y\r"

static bool collect(void *file, Text bytes, Error *error) {
  return buffer_add(file, bytes) || FAIL_MEMORY(error);
}

// Gives "FILE|FILE NAME|NAME|TAGS", or the error's message.
static Path read_form(Text body, size_t piece_size) {
  Error error = {0};
  Buffer file = {0};
  Form *form = form_create(TYPE, collect, &file, &error);
  ck_assert_ptr_nonnull(form);
  for (size_t size; body.size && !error_occurred(&error); body = text_after(body, size)) {
    size = min_size(piece_size, body.size);
    form_write(form, (Text){body.data, size}, &error);
  }
  const FormFields *fields = form_fields(form);
  Path result = !error_occurred(&error) && form_finish(form, &error) && buffer_pad(&file)
                    ? path_format("%s|%s|%s|%s", file.data, buffer_text(&fields->file_name).data,
                                  buffer_text(&fields->name).data, fields->tags.text)
                    : path_format("%s", error.message);
  form_destroy(form);
  buffer_free(&file);
  return result;
}

START_TEST(valid_forms_are_read_in_pieces_of_any_size) {
  static const char *const CASES[][2] = {
      {PART("name=file; filename=t.json", CONTENTS) END, CONTENTS "|t.json||"},
      {"preamble\r\n" PART("name=tag", "a") PART("name=_charset_", "UTF-8") PART("name=name", "")
           PART("name=trace; filename*=UTF-8''%C3%A9", "x") PART("name=\"name\"", "n")
               PART("name=tag; filename=tag", "b,c") END "\r\nepilogue\r\n" PART("name=x", "y"),
       "x|é|n|a,b,c"},
      {"--b :b \t\r\ncontent-type: text/plain\r\ncontent-disposition:form-data;\r\n\tname=file\r\n"
       "Content-Transfer-Encoding: BINARY\r\n\r\nx\r\n" END,
       "x|||"},
      {PART("name=files\r\nContent-Type: multipart/mixed; boundary=in",
            "--in\r\nContent-Disposition: file; filename=f\r\n\r\nx\r\n--in--") END,
       "x|f||"},
      {PART("name=tags", "a b") PART("name=file", "x") PART("", "y") END, "x|||"},
      {PART("name=a; filename=\"\"", "") PART("name=b; filename=\"\"", "x")
           PART("name=c\r\nContent-Transfer-Encoding: base64", "eA==") END,
       "x|||"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    for (size_t size = 1; size <= strlen(CASES[i][0]); size++) {
      Path result = read_form(text_of(CASES[i][0]), size);
      ck_assert_str_eq(result.text, CASES[i][1]);
    }
  }
}
END_TEST

START_TEST(faulty_forms_are_refused) {
  static const char *const CASES[][2] = {
      {PART("name=file", "") PART("filename=b", "x") END, "several files"},
      {PART("name=name", "a") PART("name=name", "b") END, "'name' twice"},
      {PART("name=tag", "a b") END, "tag"},
      {PART("name=recorded", "soon") END, "recorded"},
      {PART("name=tag", "a") END, "no file"},
      {PART("name=file", "x"), "no closing boundary"},
      {PART("name=file\r\nContent-Transfer-Encoding: base64", "eA==") END, "Transfer-Encoding"},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Path result = read_form(text_of(CASES[i][0]), 7);
    ck_assert_msg(strstr(result.text, CASES[i][1]), "%s", result.text);
  }
}
END_TEST

START_TEST(headers_and_fields_are_bounded) {
  static const char *const STARTS[] = {"--b :b\r\nX: ", PART("name=name", "")};
  for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
    Buffer body = {0};
    buffer_printf(&body, "%s%20000d", STARTS[i], 1);
    Path result = read_form(buffer_text(&body), 1000);
    ck_assert_msg(strstr(result.text, "KiB"), "%s", result.text);
    buffer_free(&body);
  }
}
END_TEST

TEST_FILE(form) {
  tcase_add_test(tests, valid_forms_are_read_in_pieces_of_any_size);
  tcase_add_test(tests, faulty_forms_are_refused);
  tcase_add_test(tests, headers_and_fields_are_bounded);
}
