#include <math.h>

#include "base/json_writer.h"
#include "support/oracle.h"
#include "support/support.h"

static const char *string_in(Buffer *buffer) {
  ck_assert(buffer_pad(buffer));
  return buffer->data;
}

START_TEST(integers_of_every_length_are_exact) {
  for (int64_t power = 1; power; power = power > INT64_MAX / 10 ? 0 : power * 10) {
    const int64_t values[] = {power - 1, power, -power, power * 9, INT64_MAX / power};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
      Buffer *out = new_buffer();
      buffer_add_int(out, values[i]);
      REQUIRE(buffer_pad(out));
      ck_assert_str_eq(out->data, format("%lld", (long long)values[i]));
    }
  }
}
END_TEST

START_TEST(writes_each_kind_of_value) {
  JsonWriter writer = json_writer(new_buffer());
  json_begin_object(&writer, NULL);
  json_put_int(&writer, "int", INT64_MIN);
  json_put_value(&writer, "real", real_value(0.1));
  json_put_value(&writer, "nan", real_value(NAN));
  json_put_bool(&writer, "bool", true);
  json_put_text(&writer, "none", NO_TEXT);
  json_put_key(&writer, TEXT("a\"\n"));
  json_put_string(&writer, NULL, "\xFF");
  json_put_raw(&writer, "raw", TEXT("[1, 2]"));
  json_put_error(&writer, "error", &(Error){ERROR_NOT_FOUND, "gone"});
  json_end_object(&writer);
  ck_assert_str_eq(string_in(writer.out),
                   json("{'int':-9223372036854775808,'real':0.1,'nan':null,'bool':true,'none':null,"
                        "'a\\'\\n':'" REPLACEMENT_CHARACTER "','raw':[1, 2],"
                        "'error':{'code':'not_found','message':'gone'}}")
                       .data);
}
END_TEST

START_TEST(writes_integers_as_strings_and_thousandths) {
  static const int64_t THOUSANDTHS[] = {0, 7, -7, 2000, -1500, INT64_MIN};
  JsonWriter writer = json_writer(new_buffer());
  json_begin_array(&writer, NULL);
  json_put_int_as_string(&writer, NULL, INT64_MAX);
  for (size_t i = 0; i < COUNT_OF(THOUSANDTHS); i++) {
    json_put_thousandths(&writer, NULL, THOUSANDTHS[i]);
  }
  json_end_array(&writer);
  ck_assert_str_eq(
      string_in(writer.out),
      json("['9223372036854775807',0,0.007,-0.007,2,-1.500,-9223372036854775.808]").data);
}
END_TEST

START_TEST(copies_the_members_of_another_writer) {
  JsonWriter members = json_writer(new_buffer());
  json_put_int(&members, "a", 1);
  json_put_int(&members, "b", 2);
  JsonWriter writer = json_writer(new_buffer());
  json_begin_object(&writer, NULL);
  json_put_members(&writer, NO_TEXT);
  json_put_members(&writer, buffer_text(members.out));
  json_put_int(&writer, "c", 3);
  json_end_object(&writer);
  ck_assert_str_eq(string_in(writer.out), json("{'a':1,'b':2,'c':3}").data);
}
END_TEST

START_TEST(writes_integers_as_printf_does) {
  random_seed(1);
  JsonWriter writer = json_writer(new_buffer());
  for (int i = 0; i < 5000; i++) {
    int64_t value = i < 2000 ? i - 1000 : (int64_t)random_bits() / (1LL << random_below(63));
    writer.out->size = 0;
    writer.needs_comma = false;
    json_put_int(&writer, NULL, value);
    REQUIRE(text_equal(buffer_text(writer.out), text_of(format("%lld", (long long)value))));
  }
}
END_TEST

START_TEST(breaks_lines_after_commas) {
  JsonWriter writer = json_writer(new_buffer());
  json_begin_array(&writer, NULL);
  for (int i = 0; i < 2; i++) {
    json_break_line(&writer);
    json_put_int(&writer, NULL, i);
  }
  json_break_line(&writer);
  json_end_array(&writer);
  ck_assert_str_eq(string_in(writer.out), "[\n0,\n1\n]");
}
END_TEST

START_TEST(any_nesting_is_valid_although_the_buffer_is_drained) {
  enum { STEPS = 200 };
  random_seed(_i);
  Buffer *whole = new_buffer();
  JsonWriter writer = json_writer(new_buffer());
  bool is_object[STEPS + 1] = {false};
  int depth = 0;
  json_begin_array(&writer, NULL);
  for (int step = 0; depth >= 0; step++) {
    const char *key = is_object[depth] ? "key" : NULL;
    int64_t action = step >= STEPS ? 0 : depth ? random_below(4) : 1 + random_below(3);
    if (!random_below(4)) json_break_line(&writer);
    if (action == 0) {
      (is_object[depth--] ? json_end_object : json_end_array)(&writer);
    } else if (action == 1) {
      is_object[++depth] = random_below(2);
      (is_object[depth] ? json_begin_object : json_begin_array)(&writer, key);
    } else {
      json_put_int(&writer, key, step);
    }
    buffer_add(whole, buffer_text(writer.out));
    writer.out->size = 0;
  }
  ck_assert_msg(oracle_accepts(buffer_text(whole)), "%s", string_in(whole));
}
END_TEST

TEST_FILE(json_writer) {
  tcase_add_test(tests, integers_of_every_length_are_exact);
  tcase_add_test(tests, writes_each_kind_of_value);
  tcase_add_test(tests, writes_integers_as_strings_and_thousandths);
  tcase_add_test(tests, copies_the_members_of_another_writer);
  tcase_add_test(tests, writes_integers_as_printf_does);
  tcase_add_test(tests, breaks_lines_after_commas);
  tcase_add_loop_test(tests, any_nesting_is_valid_although_the_buffer_is_drained, 0, 10);
}
