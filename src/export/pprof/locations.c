#include "export/pprof/locations.h"

#include "formats/pprof/names.h"
#include "input/json/scan.h"
#include "input/json/small_json.h"

enum { ADDRESS_BITS = 32 };

typedef struct {
  uint32_t file;  // both are indexes into the table of strings
  uint32_t build_id;
  uint32_t is_absolute;
} ExportedMapping;

typedef struct {
  const Paths *paths;
  Encoder *encoder;
  bool has_raw_names;     // pprof is to demangle or shorten the names, as it does in the originals
  bool has_only_names;    // the originals have no files or lines; the import took them from names
  Interner mappings;      // ExportedMapping
  Buffer lacks_symbols;   // an id array, by mapping
  Buffer first_mappings;  // an id array, by the string of a file
  Interner functions;
  Buffer lines;  // the Line fields of the location that is being encoded
  Buffer scratch;
} Writer;

// pprof merges mappings that look alike or adjoin, so each gets an address range of its own. One
// that starts at 0 has addresses as they were at run time.
static uint64_t start_of(uint32_t id, const ExportedMapping *mapping) {
  return mapping->is_absolute ? 0 : (uint64_t)id << (ADDRESS_BITS + 1);
}

static uint32_t add_mapping(Writer *writer, ExportedMapping mapping) {
  uint32_t id = interner_add(&writer->mappings, KEY_OF(mapping), writer->encoder->error);
  if (!id_array_get(&writer->first_mappings, mapping.file)) {
    id_array_set(&writer->first_mappings, mapping.file, id);
  }
  return id;
}

// For code that has no address, any mapping of its module will do.
static uint32_t mapping_of_module(Writer *writer, Text module) {
  if (!module.size) return 0;
  uint32_t file = encoder_string(writer->encoder, module);
  uint32_t id = id_array_get(&writer->first_mappings, file);
  return id ? id : add_mapping(writer, (ExportedMapping){.file = file});
}

static void encode_address(Writer *writer, const Frame *frame, bool has_symbol) {
  Encoder *encoder = writer->encoder;
  ExportedMapping mapping = {
      encoder_string(encoder, frame->mapping.file),
      encoder_string(encoder, frame->mapping.build_id),
      frame->mapping.kind == ADDRESS_ABSOLUTE || frame->address >> ADDRESS_BITS};
  uint32_t id = add_mapping(writer, mapping);
  if (!has_symbol) id_array_set(&writer->lacks_symbols, id, true);
  encode_number(&encoder->message, PPROF_LOCATION_MAPPING, id);
  encode_number(&encoder->message, PPROF_LOCATION_ADDRESS, start_of(id, &mapping) + frame->address);
}

// pprof looks for the binary of a mapping that does not claim to have its functions.
static bool write_mapping(Writer *writer, uint32_t id) {
  Buffer *message = &writer->encoder->message;
  ExportedMapping mapping;
  INTERNER_GET(&writer->mappings, id, mapping);
  uint64_t start = start_of(id, &mapping);
  encode_number(message, PPROF_ID, id);
  encode_number(message, PPROF_MAPPING_START, start);
  encode_number(message, PPROF_MAPPING_LIMIT, start ? start + (1ULL << ADDRESS_BITS) : UINT64_MAX);
  encode_number(message, PPROF_MAPPING_FILE, mapping.file);
  encode_number(message, PPROF_MAPPING_BUILD_ID, mapping.build_id);
  encode_number(message, PPROF_MAPPING_HAS_FUNCTIONS, !id_array_get(&writer->lacks_symbols, id));
  return encoder_send_message(writer->encoder, PPROF_MAPPING);
}

// These come first and in their order, because pprof takes the first mapping for the program.
static void add_original_mappings(Writer *writer, const Originals *originals) {
  Buffer storage = {0};
  Buffer build_id = {0};
  for (OriginalValues rows = originals_values(originals, "mapping"); originals_next(&rows);) {
    Text mapping = originals_object(&rows, &storage);
    Text file = json_text(small_json_get(mapping, "file"), &writer->scratch);
    if (!file.size) continue;
    ExportedMapping original = {
        encoder_string(writer->encoder, file),
        .build_id = encoder_string(writer->encoder,
                                   json_text(small_json_get(mapping, "build_id"), &build_id))};
    add_mapping(writer, original);
  }
  buffer_check(&build_id, originals->error);
  BUFFERS_FREE(&storage, &build_id);
}

static uint32_t function_id(Writer *writer, const Frame *frame) {
  Encoder *encoder = writer->encoder;
  const uint32_t key[] = {encoder_string(encoder, frame->name),
                          encoder_string(encoder, frame->file), (uint32_t)frame->start_line};
  uint32_t known = interner_count(&writer->functions);
  uint32_t id = interner_add(&writer->functions, KEY_OF(key), encoder->error);
  if (id <= known) return id;
  encode_number(&encoder->message, PPROF_ID, id);
  encode_number(&encoder->message, PPROF_FUNCTION_NAME, key[0]);
  encode_number(&encoder->message, PPROF_FUNCTION_SYSTEM_NAME, writer->has_raw_names ? key[0] : 0);
  encode_number(&encoder->message, PPROF_FUNCTION_FILE, key[1]);
  encode_number(&encoder->message, PPROF_FUNCTION_START_LINE, key[2]);
  encoder_send_message(encoder, PPROF_FUNCTION);
  return id;
}

// Removes what the import added, or pprof would take the frame for other code than the original's:
// the name of code without a symbol, and a file and lines that come from a name.
static Frame frame_of(Writer *writer, Location location) {
  Frame frame = item_frame(&writer->paths->tree->items, location.item);
  if (frame_lacks_symbol(&frame) ||
      text_equal(frame.name, pprof_name_after_module(frame.module, &writer->scratch))) {
    frame.name = NO_TEXT;
  }
  if (!writer->has_only_names) return frame;
  return (Frame){.name = frame.name,
                 .module = frame.module,
                 .mapping = frame.mapping,
                 .address = frame.address};
}

static void add_line(Writer *writer, const Frame *frame) {
  Buffer *line = &writer->encoder->inner;
  encode_number(line, PPROF_LINE_FUNCTION, function_id(writer, frame));
  encode_number(line, PPROF_LINE_NUMBER, (uint64_t)frame->line);
  encode_message(&writer->lines, PPROF_LOCATION_LINE, line);
}

static bool write_location(Writer *writer, LocationId id) {
  Encoder *encoder = writer->encoder;
  Location location = {.outer = id};
  Frame frame;
  writer->lines.size = 0;
  do {
    location = paths_location(writer->paths, location.outer);
    frame = frame_of(writer, location);
    bool is_only_line = !location.outer && !writer->lines.size;
    if (frame.name.data || frame.file.size || frame.line || !is_only_line) add_line(writer, &frame);
  } while (location.outer);
  encode_number(&encoder->message, PPROF_ID, id);
  if (frame.mapping.file.size) {
    encode_address(writer, &frame, frame.name.data != NULL);
  } else {
    encode_number(&encoder->message, PPROF_LOCATION_MAPPING,
                  mapping_of_module(writer, frame.module));
  }
  buffer_add(&encoder->message, buffer_text(&writer->lines));
  return buffer_check(&writer->lines, encoder->error) &&
         encoder_send_message(encoder, PPROF_LOCATION);
}

bool locations_write(const Paths *paths, const Originals *originals, Encoder *encoder) {
  Writer writer = {paths, encoder, .has_raw_names = originals_count(originals, "has_raw_names") > 0,
                   .has_only_names = originals->are_all_pprof &&
                                     originals_count(originals, "has_files_from_names") ==
                                         originals->source_count};
  add_original_mappings(&writer, originals);
  bool ok = !error_occurred(encoder->error);
  for (LocationId id = 1; ok && id <= pair_table_count(&paths->locations); id++) {
    ok = !paths_use_location(paths, id) || write_location(&writer, id);
  }
  for (uint32_t id = 1; ok && id <= interner_count(&writer.mappings); id++)
    ok = write_mapping(&writer, id);
  ok = ok && buffer_check(&writer.scratch, encoder->error) &&
       buffer_check(&writer.lacks_symbols, encoder->error) &&
       buffer_check(&writer.first_mappings, encoder->error);
  interner_free(&writer.mappings);
  interner_free(&writer.functions);
  BUFFERS_FREE(&writer.lacks_symbols, &writer.first_mappings, &writer.lines, &writer.scratch);
  return ok;
}
