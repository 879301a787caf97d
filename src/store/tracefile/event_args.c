// The recursion here is bounded by JSON_MAX_DEPTH, which the scanner enforces.
// NOLINTBEGIN(misc-no-recursion)
#include "store/tracefile/event_args.h"

#include "base/json_writer.h"
#include "input/json/scan.h"

bool args_of_details(Trace *trace, int64_t id, Buffer *out, Error *error) {
  return details_json(trace->details, id, out, error);
}

static bool has_args_in(const EventScan *slice, int column, Error *error) {
  int64_t id = event_column(slice, column, error);
  ArgsOutline outline;
  return id && details_outline(slice->trace->details, id, &outline, error) &&
         outline.form != ARGS_NONE;
}

bool slice_has_args(const EventScan *slice, Error *error) {
  const int64_t *copied = slice->block->decoded[SLICE_HAS_ARGS];
  if (copied) return copied[slice->row];
  return has_args_in(slice, SLICE_DETAILS, error) || has_args_in(slice, SLICE_END_DETAILS, error);
}

// Returns a key as it was written, with its escapes but without its quotes. Valid until `memory`
// changes.
static const char *raw_key(Text quoted, Buffer *memory) {
  memory->size = 0;
  buffer_append(memory, quoted.data + 1, quoted.size - 2);
  return buffer_pad(memory) ? memory->data : "";
}

// Writes `over` merged into `under`: objects member by member, and otherwise `over` if it exists.
static void merge(JsonWriter *json, const char *key, Text under, Text over) {
  if (!json_is_object(under) || !json_is_object(over)) {
    json_put_raw(json, key, over.size ? over : under);
    return;
  }
  Buffer name = {0};
  json_begin_object(json, key);
  for (JsonItems member = json_items(under); json_next_item(&member);) {
    Text replacement = json_member(over, json_text(member.key, &name));
    merge(json, raw_key(member.key, &name), member.value, replacement);
  }
  for (JsonItems member = json_items(over); json_next_item(&member);) {
    if (json_member(under, json_text(member.key, &name)).data) continue;
    json_put_raw(json, raw_key(member.key, &name), member.value);
  }
  json_end_object(json);
  json->out->failed |= name.failed;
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
    JsonWriter json = json_writer(out);
    merge(&json, NULL, buffer_text(&begin), buffer_text(&end));
    buffer_free(&begin);
  }
  buffer_free(&end);
  if (!out->size) buffer_add(out, TEXT("{}"));
  return (buffer_pad(out) || FAIL_MEMORY(error)) && !error_occurred(error);
}

// NOLINTEND(misc-no-recursion)
