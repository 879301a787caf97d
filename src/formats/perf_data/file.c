// A file has a header, the events' attributes, the records and then the features. A pipe has only
// records after its magic and size.
#include "formats/perf_data/file.h"

#include "formats/perf_data/compressed.h"
#include "formats/perf_data/intake.h"

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104 };

// Of what comes before the records, and of what follows them. Both are held in memory.
enum { MAX_PART_SIZE = 64 << 20 };

typedef struct {
  uint64_t offset;
  uint64_t size;
} Section;

typedef struct {
  uint64_t attr_size;
  Section attrs;
  Section data;
  uint64_t features[FEATURE_COUNT / 64];  // a bit for each
} Layout;

// A stretch of the file.
typedef struct {
  uint64_t offset;
  Buffer bytes;
} Part;

typedef struct {
  const Reading *reading;
  PerfHeader *header;
  Intake intake;
  Decompressor decompressor;
  Part before;
  Part after;
  bool is_cut;
} PerfFile;

static Section take_section(Fields *fields) {
  uint64_t offset = take_u64(fields);
  return (Section){offset, take_u64(fields)};
}

// Consumes up to `size` bytes into `part`. Returns false unless there were that many.
static bool read_part(const Reading *reading, uint64_t size, Part *part) {
  Window *input = reading->input;
  part->offset = (uint64_t)window_offset(input);
  while (part->bytes.size < size && window_fill(input, 1, reading->error) && window_size(input)) {
    size_t piece = min_size(window_size(input), size - part->bytes.size);
    if (!buffer_append(&part->bytes, input->at, piece)) return FAIL_MEMORY(reading->error);
    input->at += piece;
  }
  return part->bytes.size == size;
}

// Returns NO_TEXT unless all of the section has been read.
static Text find_section(const PerfFile *file, Section section) {
  const Part *part =
      file->after.offset && section.offset >= file->after.offset ? &file->after : &file->before;
  Fields fields = fields_of(buffer_text(&part->bytes));
  take_bytes(&fields, section.offset - part->offset);
  Text bytes = take_bytes(&fields, section.size);
  return fields.is_short ? NO_TEXT : bytes;
}

static void take_record(PerfFile *file, Record record) {
  uint32_t type = record_type(record);
  if (type != RECORD_COMPRESSED && type != RECORD_COMPRESSED2) {
    intake_add(&file->intake, record);
    return;
  }
  decompressor_feed(&file->decompressor, record);
  while (decompressor_next(&file->decompressor, &record)) intake_add(&file->intake, record);
}

// Two types of record are followed by data that their size does not include.
static bool read_attachment(PerfFile *file, Record record) {
  const Reading *reading = file->reading;
  Fields fields = record_fields(record);
  if (record_type(record) == RECORD_AUXTRACE)
    return window_skip(reading->input, take_u64(&fields), reading->error);
  if (record_type(record) != RECORD_TRACING_DATA) return true;
  Part part = {0};
  uint32_t size = take_u32(&fields);
  bool ok = size <= MAX_PART_SIZE && read_part(reading, size, &part);
  if (ok) header_read_feature(file->header, FEATURE_TRACING_DATA, buffer_text(&part.bytes));
  buffer_free(&part.bytes);
  return ok;
}

// Reads up to the offset `end`, or to the end of the input if that comes first.
static void read_records(PerfFile *file, int64_t end) {
  const Reading *reading = file->reading;
  Window *input = reading->input;
  while (!file->is_cut && !error_occurred(reading->error) && window_offset(input) < end &&
         window_fill(input, RECORD_HEADER_SIZE, reading->error) && window_size(input)) {
    int64_t offset = window_offset(input);
    bool has_header = window_size(input) >= RECORD_HEADER_SIZE;
    size_t size = has_header ? stated_record_size(input->at) : RECORD_HEADER_SIZE;
    if (size < RECORD_HEADER_SIZE || (int64_t)size > end - offset) {
      warnings_add(reading->warnings, WARNING_BROKEN_REST, offset);
      window_skip(input, (uint64_t)(end - offset), reading->error);
      return;
    }
    file->is_cut = !window_fill(input, size, reading->error) || window_size(input) < size;
    if (file->is_cut) return;
    Record record = {{input->at, size}, offset};
    input->at += size;
    take_record(file, record);
    file->is_cut = !read_attachment(file, record);
  }
}

// Each entry is a `perf_event_attr`, and then the section that has its ids.
static bool read_attributes(PerfFile *file, const Layout *layout) {
  Error *error = file->reading->error;
  Fields entries = fields_of(find_section(file, layout->attrs));
  bool is_usable = layout->attr_size >= PERF_ATTR_SIZE_VER0 + sizeof(Section);
  // Entries could all claim the same ids, which would take quadratic time.
  size_t ids_left = file->before.bytes.size + file->after.bytes.size;
  while (is_usable && entries.rest.size >= layout->attr_size) {
    Text attr = take_bytes(&entries, layout->attr_size - sizeof(Section));
    Text ids = find_section(file, take_section(&entries));
    ids.size = min_size(ids.size, ids_left);
    ids_left -= ids.size;
    if (!attributes_add(&file->header->attributes, attr, ids, error)) return false;
  }
  return attributes_count(&file->header->attributes) ||
         FAIL(error, ERROR_BAD_INPUT,
              "the file is perf.data, but its list of events (at byte %llu) is damaged or cut off",
              (unsigned long long)layout->attrs.offset);
}

static bool has_feature(const Layout *layout, size_t feature) {
  return layout->features[feature / 64] >> feature % 64 & 1;
}

// The records are followed by a section for each feature that the file has.
static void read_features(PerfFile *file, const Layout *layout) {
  Fields sections = fields_of(buffer_text(&file->after.bytes));
  uint64_t end = file->after.offset;
  for (size_t feature = 0; feature < FEATURE_COUNT; feature++) {
    if (!has_feature(layout, feature)) continue;
    Section section = take_section(&sections);
    Text bytes = find_section(file, section);
    if (bytes.data && !sections.is_short) {
      header_read_feature(file->header, feature, bytes);
      end = max_size(end, section.offset + section.size);
    } else {
      file->is_cut = true;
    }
  }
  if (end && text_equal(find_section(file, (Section){end, PERF_DATA_MAGIC.size}), PERF_DATA_MAGIC))
    warnings_add(file->reading->warnings, WARNING_JOINED_PROFILES, (int64_t)end);
}

static bool parse_layout(Fields fields, Layout *layout, Error *error) {
  layout->attr_size = take_u64(&fields);
  layout->attrs = take_section(&fields);
  layout->data = take_section(&fields);
  take_section(&fields);  // event types, which are long obsolete
  for (size_t i = 0; i < COUNT_OF(layout->features); i++) layout->features[i] = take_u64(&fields);
  if (fields.is_short || layout->data.offset < FILE_HEADER_SIZE ||
      layout->data.offset > MAX_PART_SIZE || layout->data.size > INT64_MAX - MAX_PART_SIZE) {
    return FAIL(error, ERROR_BAD_INPUT,
                "the file is perf.data, but its header (at byte 0) is damaged or cut off");
  }
  return !has_feature(layout, FEATURE_DIR_FORMAT) ||
         FAIL(error, ERROR_BAD_INPUT,
              "the file is part of a perf.data directory, as `perf record --threads` writes (at "
              "byte 0); try `perf script -i DIRECTORY | traced import -`");
}

static void read_sections(PerfFile *file, const Layout *layout) {
  const Reading *reading = file->reading;
  read_part(reading, layout->data.offset, &file->before);
  // `perf inject` writes the attributes last if it reads from a pipe.
  bool has_late_attributes = layout->attrs.offset > layout->data.offset;
  if (!has_late_attributes && !read_attributes(file, layout)) return;
  // perf fills in the size when it finishes, so that is 0 if it was killed.
  int64_t end = layout->data.size ? (int64_t)(layout->data.offset + layout->data.size) : INT64_MAX;
  read_records(file, end);
  file->is_cut |= window_offset(reading->input) < end;
  if (!file->is_cut) read_part(reading, MAX_PART_SIZE, &file->after);
  if (has_late_attributes && !read_attributes(file, layout)) return;
  read_features(file, layout);
}

static void read_file_or_pipe(PerfFile *file) {
  const Reading *reading = file->reading;
  if (!window_fill(reading->input, FILE_HEADER_SIZE, reading->error)) return;
  Fields fields = fields_of(window_text(reading->input));
  take_bytes(&fields, PERF_DATA_MAGIC.size);
  Layout layout;
  if (take_u64(&fields) == PIPE_HEADER_SIZE) {
    reading->input->at += PIPE_HEADER_SIZE;
    read_records(file, INT64_MAX);
  } else if (parse_layout(fields, &layout, reading->error)) {
    read_sections(file, &layout);
  }
}

bool perf_file_read(const Reading *reading, PerfHeader *header, TimeOrder *order) {
  PerfFile file = {reading, header, intake_open(reading, header, order),
                   .decompressor.reading = reading};
  read_file_or_pipe(&file);
  if (file.is_cut || decompressor_has_rest(&file.decompressor))
    warnings_add(reading->warnings, WARNING_TRUNCATED, window_offset(reading->input));
  intake_close(&file.intake);
  decompressor_free(&file.decompressor);
  BUFFERS_FREE(&file.before.bytes, &file.after.bytes);
  return !error_occurred(reading->error);
}
