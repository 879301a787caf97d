#include "support/oracle.h"

#include <jansson.h>

static json_t *load(Text text) {
  return json_loadb(text.data, text.size,
                    JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
}

bool oracle_accepts(Text text) {
  json_t *value = load(text);
  bool accepted = value != NULL;
  json_decref(value);
  return accepted;
}

bool oracle_finds_equal(Text a, Text b) {
  json_t *left = load(a);
  json_t *right = load(b);
  bool equal = json_equal(left, right);
  json_decref(left);
  json_decref(right);
  return equal;
}
