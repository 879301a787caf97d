#include "analysis/items.h"

typedef struct {
  uint32_t name;  // name, file, module and category are ids in Items.strings
  uint32_t file;
  uint32_t module;
  uint32_t category;
  uint32_t line;
  uint32_t start_line;
  uint32_t start_column;
} Fields;

typedef struct {
  Fields fields;
  int64_t frame_id;
} ItemRecord;

static uint32_t intern(Items *items, Text text, Error *error) {
  return text.data ? interner_add(&items->strings, text, error) : 0;
}

static Text name_to_show(const Items *items, const Frame *frame, Text function_name) {
  Grouping by = items->by;
  bool is_as_recorded = (by == GROUP_BY_NAME || by == GROUP_BY_FRAME) && !items->is_comparison;
  Text name = is_as_recorded ? frame->name : function_name;
  if (by == GROUP_BY_FILE) return frame->file.data ? frame->file : TEXT("(no file)");
  if (by == GROUP_BY_MODULE) return frame->module.data ? frame->module : TEXT("(no module)");
  return name.data ? name : TEXT("");
}

static Fields key_of(const Items *items, Fields all) {
  if (items->by == GROUP_BY_FRAME) return all;
  Fields key = {.name = all.name};
  if (items->by != GROUP_BY_FUNCTION && items->by != GROUP_BY_LINE) return key;
  key.file = all.file;
  key.module = all.module;
  if (items->by == GROUP_BY_LINE) key.line = all.line;
  key.start_line = all.start_line;
  key.start_column = all.start_column;
  return key;
}

static void keep_if_same(uint32_t *known, uint32_t other) {
  if (*known != other) *known = 0;
}

ItemId items_add(Items *items, Frame frame, Text function_name, int64_t frame_id, Error *error) {
  bool is_of_line = items->by == GROUP_BY_LINE || items->by == GROUP_BY_FRAME;
  if (frame.line_file.size && (is_of_line || items->by == GROUP_BY_FILE))
    frame.file = frame.line_file;
  Fields all = {.line = (uint32_t)frame.line,
                .start_line = (uint32_t)frame.start_line,
                .start_column = (uint32_t)frame.start_column};
  all.name = intern(items, name_to_show(items, &frame, function_name), error);
  all.file = intern(items, frame.file, error);
  all.module = intern(items, frame.module, error);
  all.category = intern(items, frame.category, error);
  Fields key = key_of(items, all);
  // A missing name shows as '', but the tables of an export keep the two apart.
  if (items->by == GROUP_BY_FRAME && !frame.name.data) key.name = 0;
  ItemId id = error_occurred(error) ? 0 : interner_add(&items->keys, KEY_OF(key), error);
  if (id > BUFFER_COUNT(ItemRecord, &items->records)) {
    if (!is_of_line) all.line = 0;
    ItemRecord record = {all, frame_id};
    return BUFFER_PUSH(&items->records, record) ? id : FAIL_MEMORY(error);
  }
  if (!id) return 0;
  Fields *known = &BUFFER_ITEMS(ItemRecord, &items->records)[id - 1].fields;
  keep_if_same(&known->file, all.file);
  keep_if_same(&known->module, all.module);
  keep_if_same(&known->category, all.category);
  keep_if_same(&known->start_line, all.start_line);
  keep_if_same(&known->start_column, all.start_column);
  return id;
}

Frame item_frame(const Items *items, ItemId id) {
  const Interner *strings = &items->strings;
  Fields fields = BUFFER_ITEMS(ItemRecord, &items->records)[id - 1].fields;
  return (Frame){interner_key(strings, fields.name),
                 interner_key(strings, fields.file),
                 interner_key(strings, fields.module),
                 interner_key(strings, fields.category),
                 fields.line,
                 fields.start_line,
                 fields.start_column,
                 NO_TEXT};
}

int64_t item_frame_id(const Items *items, ItemId id) {
  return BUFFER_ITEMS(ItemRecord, &items->records)[id - 1].frame_id;
}

bool frame_matches(const Selection *selection, Match match, const Frame *frame, Error *error) {
  return selection_has(selection, match) &&
         (selection_matches(selection, match, frame->name, error) ||
          selection_matches(selection, match, frame->file, error) ||
          selection_matches(selection, match, frame->module, error));
}

void items_free(Items *items) {
  interner_free(&items->strings);
  interner_free(&items->keys);
  buffer_free(&items->records);
}
