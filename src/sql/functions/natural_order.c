#include "sql/functions/natural_order.h"

static size_t count_digits(Text text, size_t from) {
  size_t end = from;
  while (end < text.size && is_digit(text.data[end])) end++;
  return end - from;
}

// Where two texts first differ in a run of digits, the shorter run comes first. Only texts with the
// same bytes are equal, so grouping and joining give what they give without this collation.
static int compare_naturally(void *unused, int left_size, const void *left, int right_size,
                             const void *right) {
  (void)unused;
  Text a = {left, (size_t)left_size};
  Text b = {right, (size_t)right_size};
  size_t same = 0;
  while (same < a.size && same < b.size && a.data[same] == b.data[same]) same++;
  size_t a_digits = count_digits(a, same);
  size_t b_digits = count_digits(b, same);
  bool is_in_number = (a_digits && b_digits) || (same && is_digit(a.data[same - 1]));
  if (is_in_number && a_digits != b_digits) return a_digits < b_digits ? -1 : 1;
  return text_compare(a, b);
}

int natural_order_register(sqlite3 *db, SqlSession *session) {
  (void)session;
  return sqlite3_create_collation(db, "natural_order", SQLITE_UTF8, NULL, compare_naturally);
}
