#include "formats/firefox/payload.h"

#include "base/json_writer.h"

static int32_t index_of(Text value) {
  bool is_null = !value.data || text_equal(value, TEXT("null"));
  return is_null ? NO_INDEX : cell_index(json_cell(value));
}

static Text element(Text array, int32_t index) {
  if (!json_is_array(array)) return NO_TEXT;
  for (JsonItems item = json_items(array); index >= 0 && json_next_item(&item); index--) {
    if (!index) return item.value;
  }
  return NO_TEXT;
}

// Gecko stores a marker's stack as a thread with one sample. Returns that sample's stack index.
static int32_t stack_of_backtrace(Text thread) {
  Text samples = json_member(thread, TEXT("samples"));
  Text row = element(json_member(samples, TEXT("data")), 0);
  return index_of(
      element(row, index_of(json_member(json_member(samples, TEXT("schema")), TEXT("stack")))));
}

FirefoxPayload firefox_payload(Text json) {
  FirefoxPayload payload = {.stack = NO_INDEX};
  if (!json_is_object(json)) return payload;
  payload.json = json;
  for (JsonItems item = json_items(json); json_next_item(&item);) {
    if (text_equal(item.key, TEXT("\"type\""))) {
      payload.type = item.value;
    } else if (text_equal(item.key, TEXT("\"cause\"")) && json_is_object(item.value)) {
      payload.stack = index_of(json_member(item.value, TEXT("stack")));
    } else if (text_equal(item.key, TEXT("\"stack\"")) && json_is_object(item.value)) {
      payload.stack = stack_of_backtrace(item.value);
    } else if (text_equal(item.key, TEXT("\"interval\""))) {
      payload.interval = item.value;
    } else if (text_equal(item.key, TEXT("\"startTime\""))) {
      payload.start_time = item.value;
    } else if (text_equal(item.key, TEXT("\"endTime\""))) {
      payload.end_time = item.value;
    } else if (text_equal(item.key, TEXT("\"size\""))) {
      payload.size = item.value;
    } else if (text_equal(item.key, TEXT("\"memoryAddress\""))) {
      payload.address = item.value;
    } else if (text_equal(item.key, TEXT("\"threadId\""))) {
      payload.tid = item.value;
    }
  }
  return payload;
}

static bool is_string_field(const FirefoxProfile *profile, Text type, Text key, Buffer *scratch) {
  scratch->size = 0;
  buffer_add(scratch, type);
  buffer_add(scratch, key);
  // A screenshot's image is a string index too, although no schema declares it.
  return interner_find(&profile->string_fields, buffer_text(scratch)) ||
         text_equal(buffer_text(scratch), TEXT("\"CompositorScreenshot\"\"url\""));
}

Text firefox_payload_args(const FirefoxPayload *payload, const FirefoxStacks *stacks, Buffer *out,
                          Buffer *scratch) {
  if (!payload->type.data) return payload->json;
  const char *copied = payload->json.data;
  out->size = 0;
  for (JsonItems item = json_items(payload->json); json_next_item(&item);) {
    if (!is_digit(*item.value.data) ||
        !is_string_field(stacks->profile, payload->type, item.key, scratch)) {
      continue;
    }
    Text string = string_list_at(&stacks->strings, index_of(item.value));
    if (!string.data)
      warnings_add(stacks->reading->warnings, WARNING_MISSING_STRING, stacks->offset);
    buffer_add(out, text_between(copied, item.value.data));
    JsonWriter json = json_writer(out);  // for this value alone: the text around it is copied
    json_put_text(&json, NULL, string);
    copied = item.value.data + item.value.size;
  }
  if (copied == payload->json.data) return payload->json;
  buffer_add(out, text_between(copied, payload->json.data + payload->json.size));
  return buffer_text(out);
}
