#include "analysis/items.h"

typedef struct {
  uint32_t of[ITEM_FIELD_COUNT];
} Fields;

typedef struct {
  uint64_t address;
  uint32_t file;  // both are ids in Items.strings
  uint32_t build_id;
  uint64_t kind;
} Address;

// A bit for each field, besides the name, that tells the items of a grouping apart.
enum {
  FUNCTION_KEY = 1 << ITEM_FILE | 1 << ITEM_MODULE | 1 << ITEM_START_LINE | 1 << ITEM_START_COLUMN,
  LINE_KEY = FUNCTION_KEY | 1 << ITEM_LINE | 1 << ITEM_ADDRESS,
  FRAME_KEY = LINE_KEY | 1 << ITEM_CATEGORY,
};

static bool is_in_key(const Items *items, ItemField field) {
  static const unsigned KEYS[] = {
      [GROUP_BY_FUNCTION] = FUNCTION_KEY, [GROUP_BY_LINE] = LINE_KEY, [GROUP_BY_FRAME] = FRAME_KEY};
  return KEYS[items->by] >> field & 1;
}

static uint32_t field_of(const Items *items, ItemId id, ItemField field) {
  return id_array_get(&items->fields[field], id);
}

static uint32_t intern(Items *items, Text text, Error *error) {
  return text.data ? interner_add(&items->strings, text, error) : 0;
}

static Text name_to_show(const Items *items, const Frame *frame, Text file, Text function_name) {
  Grouping by = items->by;
  bool is_as_recorded = (by == GROUP_BY_NAME || by == GROUP_BY_FRAME) && !items->is_comparison;
  Text name = is_as_recorded ? frame->name : function_name;
  if (by == GROUP_BY_FILE) return file.data ? file : TEXT("(no file)");
  if (by == GROUP_BY_MODULE) return frame->module.data ? frame->module : TEXT("(no module)");
  return name.data ? name : TEXT("");
}

static uint32_t intern_address(Items *items, const Frame *frame, Error *error) {
  const Mapping *mapping = &frame->mapping;
  Address address = {frame->address, intern(items, mapping->file, error),
                     intern(items, mapping->build_id, error), mapping->kind};
  return interner_add(&items->addresses, KEY_OF(address), error);
}

static Fields intern_fields(Items *items, const Frame *frame, Text function_name, Error *error) {
  bool is_of_line = is_in_key(items, ITEM_LINE);
  bool uses_line_file = frame->line_file.size && (is_of_line || items->by == GROUP_BY_FILE);
  Text file = uses_line_file ? frame->line_file : frame->file;
  Fields fields = {{[ITEM_LINE] = is_of_line ? (uint32_t)frame->line : 0,
                    [ITEM_START_LINE] = (uint32_t)frame->start_line,
                    [ITEM_START_COLUMN] = (uint32_t)frame->start_column}};
  fields.of[ITEM_NAME] = intern(items, name_to_show(items, frame, file, function_name), error);
  fields.of[ITEM_FILE] = intern(items, file, error);
  if (items->by == GROUP_BY_LINE) fields.of[ITEM_FUNCTION_FILE] = intern(items, frame->file, error);
  fields.of[ITEM_MODULE] = intern(items, frame->module, error);
  fields.of[ITEM_CATEGORY] = intern(items, frame->category, error);
  if (items->keeps_addresses && is_of_line && frame->mapping.file.size) {
    fields.of[ITEM_ADDRESS] = intern_address(items, frame, error);
  }
  return fields;
}

// Returns the item with this name and these other key fields, or else the next free id. Most names
// have one item, which is found without hashing. Returns 0 on failure.
static ItemId find_item(Items *items, uint32_t name, const Fields *fields, Error *error) {
  ItemId first = id_array_get(&items->first_by_name, name);
  if (!first) {
    id_array_set(&items->first_by_name, name, items->count + 1);
    return buffer_check(&items->first_by_name, error) ? items->count + 1 : 0;
  }
  Fields key = {{[ITEM_NAME] = name}};
  bool is_first = true;
  for (ItemField field = ITEM_FILE; field < ITEM_FIELD_COUNT; field++) {
    if (!is_in_key(items, field)) continue;
    key.of[field] = fields->of[field];
    is_first &= key.of[field] == field_of(items, first, field);
  }
  if (is_first) return first;
  uint32_t other = interner_add(&items->other_keys, KEY_OF(key), error);
  if (other && !id_array_get(&items->other_items, other)) {
    id_array_set(&items->other_items, other, items->count + 1);
  }
  return buffer_check(&items->other_items, error) ? id_array_get(&items->other_items, other) : 0;
}

static ItemId add_item(Items *items, const Fields *fields, uint32_t frame_id, Error *error) {
  ItemId id = ++items->count;
  for (ItemField field = 0; field < ITEM_FIELD_COUNT; field++) {
    if (!fields->of[field]) continue;
    id_array_set(&items->fields[field], id, fields->of[field]);
    if (!buffer_check(&items->fields[field], error)) return 0;
  }
  if (items->by == GROUP_BY_FRAME) id_array_set(&items->frame_ids, id, frame_id);
  return buffer_check(&items->frame_ids, error) ? id : 0;
}

ItemId items_add(Items *items, const Frame *frame, Text function_name, uint32_t frame_id,
                 Error *error) {
  Fields fields = intern_fields(items, frame, function_name, error);
  // A missing name shows as '', but the tables of an export keep the two apart.
  uint32_t name = items->by == GROUP_BY_FRAME && !frame->name.data ? 0 : fields.of[ITEM_NAME];
  ItemId id = error_occurred(error) ? 0 : find_item(items, name, &fields, error);
  if (id > items->count) return add_item(items, &fields, frame_id, error);
  for (ItemField field = ITEM_FILE; id && field < ITEM_FIELD_COUNT; field++) {
    if (field_of(items, id, field) != fields.of[field]) id_array_set(&items->fields[field], id, 0);
  }
  return id;
}

// It cannot be found by its name, so no frame shares it.
ItemId items_add_other_categories(Items *items, Error *error) {
  if (items->other_categories) return items->other_categories;
  Fields fields = {{[ITEM_NAME] = intern(items, TEXT("(other categories)"), error)}};
  if (fields.of[ITEM_NAME]) items->other_categories = add_item(items, &fields, 0, error);
  return items->other_categories;
}

static bool shows_names(const Items *items) {
  return items->by != GROUP_BY_FILE && items->by != GROUP_BY_MODULE;
}

bool items_expect_names(Items *items, size_t count, Error *error) {
  return !shows_names(items) || interner_reserve(&items->strings, count, error);
}

void items_prefetch_name(const Items *items, Text name) {
  if (shows_names(items)) interner_prefetch(&items->strings, name);
}

Frame item_frame(const Items *items, ItemId id) {
  const Interner *strings = &items->strings;
  Address address = {0};
  uint32_t address_id = field_of(items, id, ITEM_ADDRESS);
  if (address_id) INTERNER_GET(&items->addresses, address_id, address);
  return (Frame){.name = item_name(items, id),
                 .file = interner_key(strings, field_of(items, id, ITEM_FILE)),
                 .module = interner_key(strings, field_of(items, id, ITEM_MODULE)),
                 .category = interner_key(strings, field_of(items, id, ITEM_CATEGORY)),
                 .line = field_of(items, id, ITEM_LINE),
                 .start_line = field_of(items, id, ITEM_START_LINE),
                 .start_column = field_of(items, id, ITEM_START_COLUMN),
                 .mapping = {interner_key(strings, address.file),
                             interner_key(strings, address.build_id), (AddressKind)address.kind},
                 .address = address.address};
}

Frame item_function(const Items *items, ItemId id) {
  Frame frame = item_frame(items, id);
  if (items->by == GROUP_BY_LINE)
    frame.file = interner_key(&items->strings, field_of(items, id, ITEM_FUNCTION_FILE));
  return frame;
}

int64_t item_frame_id(const Items *items, ItemId id) {
  assert(items->by == GROUP_BY_FRAME);
  return id_array_get(&items->frame_ids, id);
}

bool item_matches_search(const Items *items, ItemId id, const Selection *selection, Error *error) {
  Frame frame = item_frame(items, id);
  for (size_t i = 0; i < selection_count(selection, MATCH_SEARCH); i++) {
    const Criterion *criterion = selection_criterion(selection, MATCH_SEARCH, i);
    if (criterion->identity) {
      Frame function = item_function(items, id);
      if (identity_matches_frame(criterion->identity, &function)) return true;
    } else if (pattern_matches(criterion->pattern, frame.name, error) ||
               pattern_matches(criterion->pattern, frame.file, error) ||
               pattern_matches(criterion->pattern, frame.module, error)) {
      return true;
    }
  }
  return false;
}

void items_free(Items *items) {
  interner_free(&items->strings);
  interner_free(&items->addresses);
  interner_free(&items->other_keys);
  for (ItemField field = 0; field < ITEM_FIELD_COUNT; field++) buffer_free(&items->fields[field]);
  BUFFERS_FREE(&items->frame_ids, &items->first_by_name, &items->other_items);
}
