#include "formats/pprof/locations.h"

#include "builder/name_location.h"
#include "formats/pprof/names.h"
#include "formats/pprof/pprof.h"
#include "symbols/demangle.h"

// A location can have any number of inlined frames, so a short sample could expand to billions.
// That is why this is lower than MAX_STACK_FRAMES, the limit where each frame takes up input.
enum { MAX_EXPANDED_FRAMES = 1 << 20 };

// In PprofMapping and Function, `name`, `file` and `build_id` are ids in the file's `texts`.
typedef struct {
  uint32_t file;
  uint32_t build_id;
  uint64_t start;
  uint64_t limit;
  uint64_t offset;
} PprofMapping;

typedef struct {
  uint32_t name;
  uint32_t file;
  int64_t start_line;
  bool is_dropped;
} Function;

// Which function of a location drop_frames matches: none, an inlined one, or the outermost.
typedef enum { DROPS_NOTHING, DROPS_INLINED, DROPS_ALL } Drop;

// `start` and `size` are a range of PprofLocations.frames, in bytes. With DROPS_INLINED it has only
// the callers of the dropped function.
typedef struct {
  size_t start;
  size_t size;
  Drop drop;
} Location;

static void table_add(PprofFile *file, PprofTable *table, uint64_t id, Text row) {
  if (interner_find(&table->ids, KEY_OF(id))) {
    pprof_warn(file, WARNING_BAD_RECORD);
  } else if (buffer_add(&table->rows, row) || FAIL_MEMORY(file->reading->error)) {
    uint32_t number = interner_add(&table->ids, KEY_OF(id), file->reading->error);
    if (number == id && number == table->dense_count + 1) table->dense_count = number;
  }
}

// Returns NULL if no row has this id.
static inline const void *table_find(const PprofTable *table, uint64_t id, size_t row_size) {
  size_t number = id - 1 < table->dense_count ? id : interner_find(&table->ids, KEY_OF(id));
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
    PprofMapping mapping = {pprof_string(file, fields[PPROF_MAPPING_FILE]),
                            pprof_string(file, fields[PPROF_MAPPING_BUILD_ID]),
                            fields[PPROF_MAPPING_START], fields[PPROF_MAPPING_LIMIT],
                            fields[PPROF_MAPPING_OFFSET]};
    table_add(file, &locations->mappings, fields[PPROF_ID], KEY_OF(mapping));
  }
  spool_cursor_free(&list);
}

// pprof demangles or shortens a name that is only the system name. An export has to know whether
// that changes any name, so that pprof treats it like the original.
static void read_functions(PprofLocations *locations) {
  PprofFile *file = locations->file;
  SpoolCursor list = pprof_list(file, PPROF_FUNCTION);
  uint64_t fields[PPROF_FUNCTION_FIELDS];
  bool has_raw_names = false;
  for (Text message; pprof_next_record(file, &list, &message, fields, COUNT_OF(fields));) {
    Function function = {pprof_string(file, fields[PPROF_FUNCTION_NAME]),
                         pprof_string(file, fields[PPROF_FUNCTION_FILE]),
                         .start_line = (int64_t)fields[PPROF_FUNCTION_START_LINE]};
    uint32_t system_name = pprof_string(file, fields[PPROF_FUNCTION_SYSTEM_NAME]);
    if (!pprof_text(file, function.name).size) function.name = system_name;
    Text name = pprof_text(file, function.name);
    Text shown = name;
    if (function.name == system_name) {
      shown = pprof_shorten_system_name(demangle(name, &locations->demangled), &locations->name);
      has_raw_names |= shown.size != name.size || pprof_is_mangled(name);
    }
    function.is_dropped = pprof_drops_function(&locations->drop_frames, shown);
    table_add(file, &locations->functions, fields[PPROF_ID], KEY_OF(function));
  }
  spool_cursor_free(&list);
  if (has_raw_names) pprof_add_metadata(file, "has_raw_names", integer_value(1));
}

// Returns what all frames of a location share: the module, and the address if it has one.
static Frame describe_place(const PprofLocations *locations, const uint64_t *fields) {
  const PprofMapping *mapping =
      table_find(&locations->mappings, fields[PPROF_LOCATION_MAPPING], sizeof *mapping);
  if (!mapping) return (Frame){0};
  Frame frame = {.module = pprof_text(locations->file, mapping->file)};
  uint64_t address = fields[PPROF_LOCATION_ADDRESS];
  if (!address) return frame;
  frame.mapping =
      (Mapping){frame.module, pprof_text(locations->file, mapping->build_id), ADDRESS_ABSOLUTE};
  frame.address = address;
  // A profiler that does not know where a module is gives it all addresses, or none.
  bool is_placed = address >= mapping->start && address < mapping->limit &&
                   (mapping->start || mapping->limit < INT64_MAX);
  if (is_placed && !is_kernel_file(frame.module) && !is_jit_file(frame.module)) {
    frame.mapping.kind = ADDRESS_OFFSET;
    frame.address += mapping->offset - mapping->start;
  }
  return frame;
}

static void add_frame(PprofLocations *locations, const Frame *place, const Function *function,
                      int64_t line, bool is_inlined) {
  const PprofFile *file = locations->file;
  Frame frame = *place;
  frame.name = pprof_text(file, function->name);
  frame.file = pprof_text(file, function->file);
  frame.category = is_inlined ? TEXT(PPROF_INLINE_CATEGORY) : NO_TEXT;
  frame.line = line;
  frame.start_line = function->start_line;
  if (!frame.name.size && !frame.mapping.file.size) {
    frame.name = pprof_name_after_module(frame.module, &locations->name);
  }
  locations->has_files_or_lines |= frame.file.size || frame.line || frame.start_line;
  if (!locations->has_files_or_lines && !locations->has_located_names) {
    locations->has_located_names = name_location(frame.name, &(NameLocation){0});
  }
  FrameId id = reading_frame(file->reading, &frame);
  BUFFER_PUSH(&locations->frames, id);
}

// Returns whether the profile drops the line's function.
static bool add_line(PprofLocations *locations, const Frame *place, Text message, bool is_inlined) {
  const PprofFile *file = locations->file;
  uint64_t fields[PPROF_LINE_FIELDS];
  bool is_whole = protobuf_integers(message, fields, COUNT_OF(fields));
  uint64_t id = fields[PPROF_LINE_FUNCTION];
  const Function *function = table_find(&locations->functions, id, sizeof *function);
  if (is_whole && (function || !id)) {
    add_frame(locations, place, function ? function : &(Function){0},
              (int64_t)fields[PPROF_LINE_NUMBER], is_inlined);
    return function && function->is_dropped && locations->drop_frames.drop;
  }
  FrameId unknown = reading_missing_frame(file->reading, file->offset);
  BUFFER_PUSH(&locations->frames, unknown);
  return false;
}

// Takes the next Line from a Location message. Returns NO_TEXT if there is none.
static Text next_line(Text *message) {
  for (ProtobufField field; protobuf_next_field(message, &field);) {
    if (field.number == PPROF_LOCATION_LINE) return field.bytes;
  }
  return NO_TEXT;
}

// A location has a Line for each inlined function, then one for the function that contains them.
static void add_location(PprofLocations *locations, Text message, const uint64_t *fields) {
  Frame place = describe_place(locations, fields);
  size_t start = locations->frames.size;
  Location location = {.start = start};
  Text line = next_line(&message);
  if (!line.data) add_frame(locations, &place, &(Function){0}, 0, false);
  for (Text caller; line.data; line = caller) {
    caller = next_line(&message);
    if (!add_line(locations, &place, line, caller.data != NULL)) continue;
    location.drop = caller.data ? DROPS_INLINED : DROPS_ALL;
    location.start = caller.data ? locations->frames.size : start;
  }
  location.size = locations->frames.size - location.start;
  table_add(locations->file, &locations->locations, fields[PPROF_ID], KEY_OF(location));
}

bool pprof_locations_read(PprofLocations *locations) {
  PprofFile *file = locations->file;
  locations->drop_frames = pprof_drop_frames(file);
  read_mappings(locations);
  read_functions(locations);
  SpoolCursor list = pprof_list(file, PPROF_LOCATION);
  uint64_t fields[PPROF_LOCATION_FIELDS];
  for (Text message; pprof_next_record(file, &list, &message, fields, COUNT_OF(fields));) {
    add_location(locations, message, fields);
  }
  spool_cursor_free(&list);
  // The builder takes files and lines from such names, and an export has to leave them out again.
  if (locations->has_located_names && !locations->has_files_or_lines) {
    pprof_add_metadata(file, "has_files_from_names", integer_value(1));
  }
  Error *error = file->reading->error;
  return buffer_check(&locations->frames, error) && buffer_check(&locations->name, error) &&
         buffer_check(&locations->demangled, error) && !error_occurred(error);
}

// A stack is cut at the dropped function nearest the root. As in pprof, dropped functions at the
// root itself are passed over, so a cut counts only once an ordinary caller follows.
StackId pprof_locations_stack(PprofLocations *locations, Text ids) {
  const PprofFile *file = locations->file;
  Buffer *stack = &locations->stack;
  stack->size = 0;
  size_t cut = 0;  // the number of frames to leave out at the leaf
  size_t next_cut = 0;
  for (uint64_t id;
       BUFFER_COUNT(FrameId, stack) < MAX_EXPANDED_FRAMES && protobuf_next_varint(&ids, &id);) {
    const Location *location = table_find(&locations->locations, id, sizeof *location);
    Drop drop = location ? location->drop : DROPS_NOTHING;
    if (drop == DROPS_NOTHING) cut = next_cut;
    if (drop == DROPS_INLINED) next_cut = BUFFER_COUNT(FrameId, stack);
    if (location) {
      buffer_append(stack, locations->frames.data + location->start, location->size);
    } else {
      FrameId unknown = reading_missing_frame(file->reading, file->offset);
      BUFFER_PUSH(stack, unknown);
    }
    if (drop == DROPS_ALL) next_cut = BUFFER_COUNT(FrameId, stack);
  }
  if (ids.size) pprof_warn(file, WARNING_CUT_STACK);
  if (!buffer_check(stack, file->reading->error) || !stack->size) return 0;
  return reading_stack_from_leaf(file->reading, BUFFER_ITEMS(FrameId, stack) + cut,
                                 BUFFER_COUNT(FrameId, stack) - cut);
}

void pprof_locations_free(PprofLocations *locations) {
  pprof_drop_frames_free(&locations->drop_frames);
  table_free(&locations->mappings);
  table_free(&locations->functions);
  table_free(&locations->locations);
  BUFFERS_FREE(&locations->frames, &locations->stack, &locations->name, &locations->demangled);
}
