// The recursion here is bounded by JSON_MAX_DEPTH, which the scanner enforces.
// NOLINTBEGIN(misc-no-recursion)
#include "store/tracefile/event_args.h"

#include "input/json/scan.h"
#include "store/tracefile/column_codec.h"

bool args_of_details(Trace *trace, int64_t id, Buffer *out, Error *error) {
  Details details;
  out->size = 0;
  if (!details_read(trace->details, id, &details, error)) return false;
  buffer_add(out, details.json);
  if (!buffer_pad(out)) return FAIL_MEMORY(error);
  if (!out->size) return true;
  if (json_skip_accepted(out->data) != out->data + out->size) {
    return FAIL_DAMAGED(error, "an event's args are not JSON");
  }
  out->size = 0;
  json_minify(details.json, out);
  return buffer_pad(out) || FAIL_MEMORY(error);
}

static void add_key(Buffer *out, Text key) {
  if (!out->failed && out->data[out->size - 1] != '{') buffer_add_char(out, ',');
  buffer_add(out, key);
  buffer_add_char(out, ':');
}

static void merge(Text under, Text over, Buffer *out) {
  if (!json_is_object(under) || !json_is_object(over)) {
    buffer_add(out, over.size ? over : under);
    return;
  }
  Buffer name = {0};
  buffer_add_char(out, '{');
  for (JsonItems member = json_items(under); json_next_item(&member);) {
    add_key(out, member.key);
    merge(member.value, json_member(over, json_text(member.key, &name)), out);
  }
  for (JsonItems member = json_items(over); json_next_item(&member);) {
    if (json_member(under, json_text(member.key, &name)).data) continue;
    add_key(out, member.key);
    buffer_add(out, member.value);
  }
  buffer_add_char(out, '}');
  out->failed |= name.failed;
  buffer_free(&name);
}

bool args_of_slice(const EventScan *slice, Buffer *out, Error *error) {
  int64_t begin_id = event_column(slice, SLICE_DETAILS, error);
  int64_t end_id = event_column(slice, SLICE_END_DETAILS, error);
  if (error_occurred(error) || !args_of_details(slice->trace, begin_id, out, error)) return false;
  Buffer end = {0};
  if (end_id && args_of_details(slice->trace, end_id, &end, error)) {
    Buffer begin = *out;
    *out = (Buffer){0};
    merge(buffer_text(&begin), buffer_text(&end), out);
    buffer_free(&begin);
  }
  buffer_free(&end);
  if (!out->size) buffer_add(out, TEXT("{}"));
  return (buffer_pad(out) || FAIL_MEMORY(error)) && !error_occurred(error);
}

// NOLINTEND(misc-no-recursion)
