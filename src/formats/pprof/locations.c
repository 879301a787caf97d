#include "formats/pprof/locations.h"

// A location can have any number of inlined frames, so a short sample could expand to billions.
enum { MAX_STACK_DEPTH = 1 << 20 };

// In Mapping and Function, `name` and `file` are ids in the file's `texts`.
typedef struct {
  uint32_t file;
} Mapping;

typedef struct {
  uint32_t name;
  uint32_t file;
  int64_t start_line;
} Function;

// A location's range within PprofLocations.frames, in bytes.
typedef struct {
  size_t start;
  size_t size;
} Location;

static void table_add(PprofFile *file, PprofTable *table, uint64_t id, Text row) {
  if (interner_find(&table->ids, KEY_OF(id))) {
    pprof_warn(file, WARNING_BAD_RECORD);
  } else if (buffer_add(&table->rows, row) || FAIL_MEMORY(file->reading->error)) {
    interner_add(&table->ids, KEY_OF(id), file->reading->error);
  }
}

// Returns NULL if no row has this id.
static const void *table_find(const PprofTable *table, uint64_t id, size_t row_size) {
  uint32_t number = interner_find(&table->ids, KEY_OF(id));
  return number ? table->rows.data + (number - 1) * row_size : NULL;
}

static void table_free(PprofTable *table) {
  interner_free(&table->ids);
  buffer_free(&table->rows);
}

static void read_mappings(PprofLocations *locations) {
  PprofFile *file = locations->file;
  SpoolCursor list = pprof_list(file, PPROF_MAPPING);
  uint64_t fields[PPROF_MAPPING_FIELDS];
  for (Text message; pprof_next_record(file, &list, &message, fields, COUNT_OF(fields));) {
    Mapping mapping = {pprof_string(file, fields[PPROF_MAPPING_FILE])};
    table_add(file, &locations->mappings, fields[PPROF_ID], KEY_OF(mapping));
  }
  spool_cursor_free(&list);
}

static void read_functions(PprofLocations *locations) {
  PprofFile *file = locations->file;
  SpoolCursor list = pprof_list(file, PPROF_FUNCTION);
  uint64_t fields[PPROF_FUNCTION_FIELDS];
  for (Text message; pprof_next_record(file, &list, &message, fields, COUNT_OF(fields));) {
    Function function = {pprof_string(file, fields[PPROF_FUNCTION_NAME]),
                         pprof_string(file, fields[PPROF_FUNCTION_FILE]),
                         (int64_t)fields[PPROF_FUNCTION_START_LINE]};
    if (!pprof_text(file, function.name).size) {
      function.name = pprof_string(file, fields[PPROF_FUNCTION_SYSTEM_NAME]);
    }
    table_add(file, &locations->functions, fields[PPROF_ID], KEY_OF(function));
  }
  spool_cursor_free(&list);
}

// Names code without a symbol as pprof does: "[libc.so.6]".
static Text name_after_module(Text module, Buffer *name) {
  if (!module.size) return TEXT("<unknown>");
  size_t start = module.size;
  while (start && module.data[start - 1] != '/') start--;
  name->size = 0;
  buffer_add_char(name, '[');
  buffer_add(name, text_after(module, start));
  buffer_add_char(name, ']');
  return buffer_text(name);
}

static void add_frame(PprofLocations *locations, const Mapping *mapping, const Function *function,
                      int64_t line) {
  const PprofFile *file = locations->file;
  Frame frame = {.name = pprof_text(file, function->name),
                 .file = pprof_text(file, function->file),
                 .module = pprof_text(file, mapping ? mapping->file : 0),
                 .line = line,
                 .start_line = function->start_line};
  if (!frame.name.size) frame.name = name_after_module(frame.module, &locations->name);
  FrameId id = reading_frame(file->reading, &frame);
  BUFFER_PUSH(&locations->frames, id);
}

static void add_line(PprofLocations *locations, const Mapping *mapping, Text message) {
  const PprofFile *file = locations->file;
  uint64_t fields[PPROF_LINE_FIELDS];
  bool is_whole = protobuf_integers(message, fields, COUNT_OF(fields));
  uint64_t id = fields[PPROF_LINE_FUNCTION];
  const Function *function = table_find(&locations->functions, id, sizeof *function);
  if (is_whole && (function || !id)) {
    add_frame(locations, mapping, function ? function : &(Function){0},
              (int64_t)fields[PPROF_LINE_NUMBER]);
    return;
  }
  FrameId unknown = reading_missing_frame(file->reading, file->offset);
  BUFFER_PUSH(&locations->frames, unknown);
}

// A location has a Line for each inlined function, then one for the function that contains them.
static void add_location(PprofLocations *locations, Text message, const uint64_t *fields) {
  const Mapping *mapping =
      table_find(&locations->mappings, fields[PPROF_LOCATION_MAPPING], sizeof *mapping);
  size_t start = locations->frames.size;
  for (ProtobufField field; protobuf_next_field(&message, &field);) {
    if (field.number == PPROF_LOCATION_LINE) add_line(locations, mapping, field.bytes);
  }
  if (locations->frames.size == start) add_frame(locations, mapping, &(Function){0}, 0);
  Location location = {start, locations->frames.size - start};
  table_add(locations->file, &locations->locations, fields[PPROF_ID], KEY_OF(location));
}

bool pprof_locations_read(PprofLocations *locations) {
  PprofFile *file = locations->file;
  read_mappings(locations);
  read_functions(locations);
  SpoolCursor list = pprof_list(file, PPROF_LOCATION);
  uint64_t fields[PPROF_LOCATION_FIELDS];
  for (Text message; pprof_next_record(file, &list, &message, fields, COUNT_OF(fields));) {
    add_location(locations, message, fields);
  }
  spool_cursor_free(&list);
  Error *error = file->reading->error;
  return buffer_check(&locations->frames, error) && buffer_check(&locations->name, error) &&
         !error_occurred(error);
}

StackId pprof_locations_stack(PprofLocations *locations, Text ids) {
  const PprofFile *file = locations->file;
  Buffer *stack = &locations->stack;
  stack->size = 0;
  for (uint64_t id;
       BUFFER_COUNT(FrameId, stack) < MAX_STACK_DEPTH && protobuf_next_varint(&ids, &id);) {
    const Location *location = table_find(&locations->locations, id, sizeof *location);
    if (location) {
      buffer_append(stack, locations->frames.data + location->start, location->size);
    } else {
      FrameId unknown = reading_missing_frame(file->reading, file->offset);
      BUFFER_PUSH(stack, unknown);
    }
  }
  if (ids.size) pprof_warn(file, WARNING_CUT_STACK);
  if (!buffer_check(stack, file->reading->error)) return 0;
  return reading_stack_from_leaf(file->reading, BUFFER_ITEMS(FrameId, stack),
                                 BUFFER_COUNT(FrameId, stack));
}

void pprof_locations_free(PprofLocations *locations) {
  table_free(&locations->mappings);
  table_free(&locations->functions);
  table_free(&locations->locations);
  BUFFERS_FREE(&locations->frames, &locations->stack, &locations->name);
}
