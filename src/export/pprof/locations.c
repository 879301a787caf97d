#include "export/pprof/locations.h"

#include "formats/pprof/names.h"
#include "input/json/scan.h"
#include "input/json/small_json.h"

typedef struct {
  const Paths *paths;
  Encoder *encoder;
  bool has_raw_names;   // pprof is to demangle or shorten the names, as it does in the originals
  bool has_only_names;  // the originals have no files or lines; the import took them from names
  Interner modules;
  Interner functions;
  Buffer lines;  // the Line fields of the location that is being encoded
  Buffer scratch;
} Writer;

// pprof merges mappings that look alike, so each gets its own address range.
static uint32_t mapping_id(Writer *writer, Text module, Text build_id) {
  enum { ADDRESS_BITS = 32 };
  Encoder *encoder = writer->encoder;
  if (!module.size) return 0;
  uint32_t known = interner_count(&writer->modules);
  uint32_t id = interner_add(&writer->modules, module, encoder->error);
  if (id <= known) return id;
  encode_number(&encoder->message, PPROF_ID, id);
  encode_number(&encoder->message, PPROF_MAPPING_START, (uint64_t)id << ADDRESS_BITS);
  encode_number(&encoder->message, PPROF_MAPPING_LIMIT, ((uint64_t)id << ADDRESS_BITS) + 1);
  encode_number(&encoder->message, PPROF_MAPPING_FILE, encoder_string(encoder, module));
  encode_number(&encoder->message, PPROF_MAPPING_BUILD_ID, encoder_string(encoder, build_id));
  encode_number(&encoder->message, PPROF_MAPPING_HAS_FUNCTIONS, true);
  encoder_send_message(encoder, PPROF_MAPPING);
  return id;
}

// These come first and in their order, because pprof takes the first mapping for the program.
static void write_original_mappings(Writer *writer, const Originals *originals) {
  Buffer storage = {0};
  Buffer build_id = {0};
  for (OriginalValues rows = originals_values(originals, "mapping"); originals_next(&rows);) {
    Text mapping = originals_object(&rows, &storage);
    mapping_id(writer, json_text(small_json_get(mapping, "file"), &writer->scratch),
               json_text(small_json_get(mapping, "build_id"), &build_id));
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
  if (text_equal(frame.name, pprof_name_after_module(frame.module, &writer->scratch))) {
    frame.name = NO_TEXT;
  }
  return writer->has_only_names ? (Frame){.name = frame.name, .module = frame.module} : frame;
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
  uint32_t mapping = mapping_id(writer, frame.module, NO_TEXT);
  encode_number(&encoder->message, PPROF_ID, id);
  encode_number(&encoder->message, PPROF_LOCATION_MAPPING, mapping);
  buffer_add(&encoder->message, buffer_text(&writer->lines));
  return buffer_check(&writer->lines, encoder->error) &&
         encoder_send_message(encoder, PPROF_LOCATION);
}

bool locations_write(const Paths *paths, const Originals *originals, Encoder *encoder) {
  Writer writer = {paths, encoder, .has_raw_names = originals_count(originals, "has_raw_names") > 0,
                   .has_only_names = originals->are_all_pprof &&
                                     originals_count(originals, "has_files_from_names") ==
                                         originals->source_count};
  write_original_mappings(&writer, originals);
  bool ok = !error_occurred(encoder->error);
  for (LocationId id = 1; ok && id <= pair_table_count(&paths->locations); id++) {
    ok = !paths_use_location(paths, id) || write_location(&writer, id);
  }
  ok = ok && buffer_check(&writer.scratch, encoder->error);
  interner_free(&writer.modules);
  interner_free(&writer.functions);
  BUFFERS_FREE(&writer.lines, &writer.scratch);
  return ok;
}
