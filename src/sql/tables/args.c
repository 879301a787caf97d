// The recursion here is bounded by JSON_MAX_DEPTH, which the scanner enforces.
// NOLINTBEGIN(misc-no-recursion)
#include "sql/tables/args.h"

#include "input/json/number.h"
#include "input/json/scan.h"

typedef struct {
  bool (*visit)(void *context, const Arg *arg);
  void *context;
  Buffer key;
  Buffer flat_key;
  Buffer name;
} Flattener;

static bool flatten(Flattener *flattener, Text json) {
  Buffer *key = &flattener->key;
  Buffer *flat_key = &flattener->flat_key;
  if (!json_is_object(json) && !json_is_array(json)) {
    return flattener->visit(flattener->context,
                            &(Arg){buffer_text(key), buffer_text(flat_key), json});
  }
  size_t key_size = key->size;
  size_t flat_key_size = flat_key->size;
  int64_t index = 0;
  for (JsonItems item = json_items(json); json_next_item(&item); index++) {
    key->size = key_size;
    flat_key->size = flat_key_size;
    if (item.in_object) {
      buffer_add_char(key, '.');
      buffer_add(key, json_text(item.key, &flattener->name));
      buffer_add(flat_key, text_after(buffer_text(key), key_size));
    } else {
      buffer_add_char(key, '[');
      buffer_add_int(key, index);
      buffer_add_char(key, ']');
    }
    if (!flatten(flattener, item.value)) return false;
  }
  return true;
}

bool args_flatten(Text json, bool (*visit)(void *context, const Arg *arg), void *context,
                  Error *error) {
  Flattener flattener = {.visit = visit, .context = context};
  buffer_add(&flattener.key, TEXT("args"));
  buffer_add(&flattener.flat_key, TEXT("args"));
  bool finished = flatten(&flattener, json);
  bool failed = flattener.key.failed || flattener.flat_key.failed || flattener.name.failed;
  BUFFERS_FREE(&flattener.key, &flattener.flat_key, &flattener.name);
  return failed ? FAIL_MEMORY(error) : finished;
}

Value arg_value(Text json, Buffer *scratch) {
  if (json_is_string(json)) return text_value(json_text(json, scratch));
  if (*json.data == 't' || *json.data == 'f') return integer_value(*json.data == 't');
  return json_number(json);
}
// NOLINTEND(misc-no-recursion)
