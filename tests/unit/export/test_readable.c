#include "base/display_width.h"
#include "base/escape.h"
#include "base/quantity.h"
#include "export/short_names.h"
#include "support/support.h"

#define KERNEL(type) \
  "void at::native::elementwise_kernel<128, at::native::AddFunctor<" type "> >(int, " type "*)"

static const struct {
  size_t width;
  const char *names[3];
  const char *shortened;
} CASES[] = {
    {30, {KERNEL("float"), "main"}, "elementwise_kernel<128, AddFu… | main"},
    {30,
     {KERNEL("float"), KERNEL("double")},
     "elementwise_ker…float> >(…) | elementwise_ker…double> >(…)"},
    {20, {KERNEL("int"), KERNEL("int")}, "elementwise_kernel<… | elementwise_kernel<…"},
    {20,
     {"void scale(float const*, int)", "void scale(double const*, int)"},
     "void scale(floa…int) | void scale(doub…int)"},
    {24, {"ActiveRecord::AttributeMethods::Read#read"}, "ActiveRe…hods::Read#read"},
    {20, {"/usr/lib/python3/json/encoder.py"}, "…/json/encoder.py"},
    {24,
     {"/srv/billing/app/models/concerns/util.rb", "/srv/search/app/models/concerns/util.rb"},
     "…billing/app/mo…/util.rb | …search/app/mod…/util.rb"},
    {10, {"漢字漢字漢字漢字漢字"}, "漢字漢…字"},
};

START_TEST(keeps_the_telling_parts) {
  Text names[3];
  size_t count = 0;
  for (; CASES[_i].names[count]; count++) names[count] = text_of(CASES[_i].names[count]);
  REQUIRE(shorten_names(names, count, CASES[_i].width, new_buffer()));
  const char *joined = "";
  for (size_t i = 0; i < count; i++) {
    joined = format("%s%s%.*s", joined, i ? " | " : "", (int)names[i].size, names[i].data);
  }
  ck_assert_str_eq(joined, CASES[_i].shortened);
}
END_TEST

START_TEST(any_names_fit) {
  static const char *const PARTS[] = {"void ", "a", "kernel_", "at::", "<",  ">",         "(",
                                      ")",     "/", ".",       " ",    "漢", "e\xCC\x81", "…"};
  enum { COUNT = 12 };
  random_seed(1);
  for (int round = 0; round < 300; round++) {
    size_t width = MIN_NAME_WIDTH + (size_t)random_below(40);
    Text full[COUNT];
    Text names[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
      // Most start like the one before, so that many would look alike.
      Buffer *name = new_buffer();
      if (i) buffer_add(name, display_start(full[i - 1], (size_t)random_below(90)));
      for (int64_t parts = random_below(20); parts > 0; parts--) {
        buffer_add(name, text_of(PARTS[random_below(COUNT_OF(PARTS))]));
      }
      names[i] = full[i] = buffer_text(name);
    }
    REQUIRE(shorten_names(names, COUNT, width, new_buffer()));
    for (size_t i = 0; i < COUNT; i++) {
      Buffer *valid = new_buffer();
      escape_invalid_utf8(valid, names[i]);
      REQUIRE(text_equal(buffer_text(valid), names[i]) && display_width(names[i]) <= width);
      REQUIRE(display_width(full[i]) > width || text_equal(full[i], names[i]));
    }
  }
}
END_TEST

static const struct {
  long double amount;
  const char *unit;
  const char *text;
} AMOUNTS[] = {
    {0, "ns", "0"},
    {999, "ns", "999 ns"},
    {1000, "ns", "1.00 µs"},
    {999499, "ns", "999 µs"},
    {999500, "ns", "1.00 ms"},
    {-27936886, "ns", "-27.9 ms"},
    {7200e9L, "ns", "7200 s"},
    {1536, "bytes", "1.50 KiB"},
    {1023, "bytes", "1023 B"},
    {0x1p30L - 1, "bytes", "1.00 GiB"},
    {-123456, "count", "-123,456"},
    {INT64_MAX, "cycles", "9,223,372,036,854,775,807"},
    {2.5, "count", "2.50"},
    {0.00025, "count", "0.00025"},
    {1e300, "count", "1e+300"},
};

START_TEST(formats_amounts) {
  QuantityText amount = format_amount(AMOUNTS[_i].amount, AMOUNTS[_i].unit);
  ck_assert_str_eq(amount.text, AMOUNTS[_i].text);
}
END_TEST

TEST_FILE(readable) {
  ADD_EACH(tests, keeps_the_telling_parts, CASES);
  tcase_add_test(tests, any_names_fit);
  ADD_EACH(tests, formats_amounts, AMOUNTS);
}
