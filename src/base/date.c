#include "base/date.h"

#include <time.h>

enum { SECOND_MS = 1000, MINUTE_MS = 60 * SECOND_MS, DAY_MS = 24 * 60 * MINUTE_MS };

// Takes one of `characters` off `rest`, if it starts with one.
static bool take(Text *rest, const char *characters) {
  if (!rest->size || !*rest->data || !strchr(characters, *rest->data)) return false;
  *rest = text_after(*rest, 1);
  return true;
}

static bool take_number(Text *rest, int digits, int max, int *number) {
  for (*number = 0; digits--; *rest = text_after(*rest, 1)) {
    if (!rest->size || !is_digit(*rest->data)) return false;
    *number = *number * 10 + (*rest->data - '0');
  }
  return *number <= max;
}

static bool take_day(Text *rest, int64_t *ms) {
  int year, month, day;
  if (!take_number(rest, 4, 9999, &year) || !take(rest, "-") || !take_number(rest, 2, 12, &month) ||
      !take(rest, "-") || !take_number(rest, 2, 31, &day)) {
    return false;
  }
  struct tm utc = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
  *ms = (int64_t)timegm(&utc) * SECOND_MS;
  return year && utc.tm_mon == month - 1;  // timegm moves February 30 into March
}

static bool take_time(Text *rest, int64_t *ms, int64_t *length_ms) {
  int hour, minute, second = 0;
  if (!take_number(rest, 2, 23, &hour) || !take(rest, ":") || !take_number(rest, 2, 59, &minute)) {
    return false;
  }
  bool has_seconds = take(rest, ":");
  if (has_seconds && !take_number(rest, 2, 60, &second)) return false;
  *ms += (int64_t)(hour * 60 + minute) * MINUTE_MS + (int64_t)second * SECOND_MS;
  *length_ms = SECOND_MS;
  if (!has_seconds || !take(rest, ".,")) return true;
  for (int digit, scale = 100; take_number(rest, 1, 9, &digit); scale /= 10) {
    *ms += (int64_t)digit * scale;
    *length_ms = 1;
  }
  return *length_ms == 1;
}

// A space may come before an offset, as git writes it. It may also stand for the offset's plus
// sign, which is how an unescaped one arrives in a URL.
static bool take_zone(Text *rest, int64_t *ms) {
  if (!rest->size || take(rest, "Zz")) return true;
  bool has_space = take(rest, " ");
  bool is_behind = take(rest, "-");
  int hours, minutes = 0;
  if (!(is_behind || take(rest, "+ ") || has_space) || !take_number(rest, 2, 23, &hours) ||
      ((take(rest, ":") || rest->size) && !take_number(rest, 2, 59, &minutes))) {
    return false;
  }
  *ms += (int64_t)(is_behind ? 1 : -1) * (hours * 60 + minutes) * MINUTE_MS;
  return true;
}

bool date_parse(const char *what, Text text, DateSpan *span, Error *error) {
  int64_t ms;
  int64_t length_ms = DAY_MS;
  if (!take_day(&text, &ms) ||
      (take(&text, "Tt ") && !(take_time(&text, &ms, &length_ms) && take_zone(&text, &ms))) ||
      text.size) {
    return FAIL(error, ERROR_USAGE, "%s needs a date, such as 2025-03-01 or 2025-03-01T14:30:00Z",
                what);
  }
  *span = (DateSpan){ms, ms + length_ms - 1};
  return true;
}

DateText date_format(int64_t ms) {
  DateText date = {""};
  time_t seconds = ms / SECOND_MS - (ms % SECOND_MS < 0);
  struct tm utc;
  if (gmtime_r(&seconds, &utc)) strftime(date.text, sizeof date.text, "%4Y-%m-%dT%H:%M:%SZ", &utc);
  return date;
}

int64_t date_now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (int64_t)now.tv_sec * SECOND_MS + now.tv_nsec / 1000000;
}
