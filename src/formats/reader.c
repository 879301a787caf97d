#include "formats/reader.h"

#include "input/json/number.h"
#include "symbols/demangle.h"

FrameId reading_frame(const Reading *reading, const Frame *frame) {
  Dictionary *dictionary = builder_dictionary(reading->builder);
  if (!may_be_mangled(frame->name)) return dictionary_frame(dictionary, frame, reading->error);
  Buffer name = {0};
  Frame demangled = *frame;
  demangled.name = demangle(frame->name, &name);
  FrameId id = buffer_check(&name, reading->error)
                   ? dictionary_frame(dictionary, &demangled, reading->error)
                   : 0;
  buffer_free(&name);
  return id;
}

StackId reading_stack_from_leaf(const Reading *reading, const FrameId *frames, size_t count) {
  StackId stack = 0;
  while (count--) stack = reading_stack(reading, stack, frames[count]);
  return stack;
}

ThreadId reading_only_thread(const Reading *reading) {
  return builder_thread(reading->builder, NULL_VALUE, NULL_VALUE, NO_TEXT, reading->error);
}

FrameId reading_missing_frame(const Reading *reading, int64_t offset) {
  warnings_add(reading->warnings, WARNING_MISSING_FRAME, offset);
  return reading_frame(reading, &(Frame){.name = TEXT("(unknown)")});
}

bool reading_json_metadata(const Reading *reading, Text key, Text value) {
  Buffer text = {0};
  Value stored = json_is_string(value) ? NULL_VALUE : json_number(value);
  if (json_is_object(value) || json_is_array(value)) {
    json_minify(value, &text);
    stored = text_value(buffer_text(&text));
  } else if (stored.type == VALUE_NULL) {
    stored = text_value(json_text(value, &text));
  }
  bool ok = buffer_check(&text, reading->error) &&
            builder_metadata(reading->builder, key, stored, reading->error);
  buffer_free(&text);
  return ok;
}

void reading_take_metadata(const Reading *reading, JsonReader *json) {
  Text value = json_take(json);
  if (value.data) reading_json_metadata(reading, buffer_text(&json->key), value);
}
