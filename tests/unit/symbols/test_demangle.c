#include "support/readers.h"
#include "symbols/demangle.h"

static const struct {
  const char *symbol;
  const char *name;  // NULL if it stays
} NAMES[] = {
    {"_ZNK3geo4GridIlLi16EEclEii", "geo::Grid<long, 16>::operator()"},
    {"_ZN12_GLOBAL__N_16polishEv.isra.0", "(anonymous namespace)::polish"},
    {"__Z5gammav", "gamma"},
    {"_Znwm@plt", "operator new@plt"},
    {"_Z5gammav_[k]", "gamma_[k]"},
    {"_Z5gammav (a.cc:7)", "gamma (a.cc:7)"},
    {"_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
     "std::rt::lang_start::{{closure}}"},
    {"_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"},
    {"_Zebra", NULL},
    {"_Render", NULL},
    {"_ZN3geo", NULL},
    {"_RNvMINtC1a1bFGzzzzzzzzz_EuEu1f", NULL},  // binds 10^16 lifetimes, and prints none
};

START_TEST(demangles_as_perf_does) {
  const char *name = NAMES[_i].name ? NAMES[_i].name : NAMES[_i].symbol;
  Text got = demangle(text_of(NAMES[_i].symbol), new_buffer());
  ck_assert_str_eq(format("%.*s", (int)got.size, got.data), name);
}
END_TEST

// Each type refers to the one before it twice. In a pack expansion, nothing is printed meanwhile.
START_TEST(a_name_that_doubles_again_and_again_stays) {
  static const char DIGITS[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  Buffer *symbol = new_buffer();
  buffer_printf(symbol, "_Z1fI%sFv1A", _i ? "Dp" : "");
  for (const char *digit = DIGITS; *digit; digit++)
    buffer_printf(symbol, "FvS%c_S%c_E", *digit, *digit);
  buffer_add(symbol, TEXT("EE"));
  ck_assert_ptr_eq(demangle(buffer_text(symbol), new_buffer()).data, symbol->data);
}
END_TEST

START_TEST(a_name_with_many_back_references_is_demangled) {
  Text got = demangle(text_of(format("_Z1fI1A%sEvv", repeated("S0_", 40))), new_buffer());
  ck_assert_str_eq(format("%.*s", (int)got.size, got.data), format("f<A%s>", repeated(", A", 40)));
}
END_TEST

TEST_FILE(demangle) {
  ADD_EACH(tests, demangles_as_perf_does, NAMES);
  tcase_add_loop_test(tests, a_name_that_doubles_again_and_again_stays, 0, 2);
  tcase_add_test(tests, a_name_with_many_back_references_is_demangled);
}
