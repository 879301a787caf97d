#include "store/catalog/selector.h"

#include "base/date.h"

typedef enum { KEY_TAG, KEY_NAME, KEY_SINCE, KEY_UNTIL, KEY_LAST, KEY_UNKNOWN } SelectorKey;

static SelectorKey key_named(Text name) {
  static const char *const NAMES[] = {"tag", "name", "since", "until", "last"};
  SelectorKey key = KEY_TAG;
  while (key < KEY_UNKNOWN && !text_equal(name, text_of(NAMES[key]))) key++;
  return key;
}

bool selector_set(Selector *selector, const char *key, const char *value, Error *error) {
  Text text = text_of(value);
  DateSpan span = {0};
  if (!text.size) return FAIL(error, ERROR_USAGE, "%s needs a value", key);
  switch (key_named(text_of(key + strspn(key, "-")))) {
    case KEY_TAG:
      return tags_add_list(&selector->tags, text, error);
    case KEY_NAME:
      selector->name = value;
      return true;
    case KEY_SINCE:
      selector->has_since = date_parse(key, text, &span, error);
      selector->since_ms = span.first_ms;
      return selector->has_since;
    case KEY_UNTIL:
      selector->has_until = date_parse(key, text, &span, error);
      selector->until_ms = span.last_ms;
      return selector->has_until;
    case KEY_LAST:
      return (text_to_int64(text, &selector->last) && selector->last > 0) ||
             FAIL(error, ERROR_USAGE, "%s needs a number from 1 up", key);
    default:
      return FAIL(error, ERROR_USAGE, "%s is not a selector", key);
  }
}

bool selector_is_empty(const Selector *selector) {
  return !*selector->tags.text && !selector->name && !selector->has_since && !selector->has_until &&
         !selector->last;
}
