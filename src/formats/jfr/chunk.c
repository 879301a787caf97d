#include "formats/jfr/chunk.h"

#include "base/limits.h"

enum { HEADER_SIZE = 68, MAX_MAJOR_VERSION = 2, MAX_PREFIX_SIZE = 2 * JFR_MAX_VARINT_SIZE };
enum { METADATA_TYPE_ID, CHECKPOINT_TYPE_ID };

// Neighbouring events are spooled together, up to about this size.
enum { RUN_SIZE = 64 << 10 };

// What the header says about the chunk's parts, as offsets in the input.
typedef struct {
  int64_t end;  // INT64_MAX if the chunk was never finished
  int64_t last_checkpoint;
  int64_t metadata;
} Layout;

// What every record starts with.
typedef struct {
  uint64_t size;  // of the whole record, or 0 if it is not valid
  uint64_t type_id;
  size_t prefix_size;
} Prefix;

static inline Prefix read_prefix(Text bytes) {
  JfrCursor cursor = jfr_cursor(bytes);
  Prefix prefix = {.size = jfr_varint(&cursor)};
  prefix.type_id = jfr_varint(&cursor);
  prefix.prefix_size = bytes.size - jfr_bytes_left(&cursor);
  if (cursor.failed || prefix.size < prefix.prefix_size || prefix.size > INT32_MAX) prefix.size = 0;
  return prefix;
}

// The version's high byte is 0 too. No event starts like this: its time would be 82 ticks.
#define CHUNK_START TEXT("FLR\0\0")

static bool starts_chunk(Text bytes) { return text_starts_with(bytes, CHUNK_START); }

static int64_t read_position(JfrCursor *header, int64_t start) {
  return saturating_add(start, (int64_t)jfr_fixed(header, sizeof(int64_t)));
}

// Returns false if the header is not valid.
static bool read_header(JfrChunk *chunk, Layout *layout, const Reading *reading) {
  JfrCursor header = jfr_cursor(text_after(window_text(reading->input), JFR_MAGIC.size));
  chunk->offset = window_offset(reading->input);
  unsigned major = (unsigned)jfr_fixed(&header, sizeof(uint16_t));
  unsigned minor = (unsigned)jfr_fixed(&header, sizeof(uint16_t));
  layout->end = read_position(&header, chunk->offset);
  layout->last_checkpoint = read_position(&header, chunk->offset);
  layout->metadata = read_position(&header, chunk->offset);
  chunk->start_ns = (int64_t)jfr_fixed(&header, sizeof(int64_t));
  jfr_fixed(&header, sizeof(int64_t));  // the duration
  chunk->start_ticks = (int64_t)jfr_fixed(&header, sizeof(int64_t));
  chunk->ticks_per_second = (int64_t)jfr_fixed(&header, sizeof(int64_t));
  // The next byte counts the JVM's updates of the header, and is 0 after the last. Writers that
  // never update it before then leave out the position of the metadata instead.
  bool is_finished =
      !jfr_byte(&header) && layout->metadata > chunk->offset && layout->end > layout->metadata;
  if (!is_finished) layout->end = INT64_MAX;
  if (major && major <= MAX_MAJOR_VERSION)
    return chunk->ticks_per_second > 0 && chunk->start_ns >= 0;
  if (builder_is_empty(reading->builder)) {
    error_set(reading->error, ERROR_BAD_INPUT,
              "the file is a Java Flight Recorder file of format %u.%u, and traced reads 1 and 2%s",
              major, minor,
              major ? "" : "; Oracle's JDK 7 and 8 write that, but OpenJDK 8 does not");
  }
  return false;
}

// Moves past the next valid header.
static bool find_header(JfrChunk *chunk, Layout *layout, const Reading *reading) {
  Window *input = reading->input;
  while (window_skip_zeros(input, reading->error) &&
         window_fill(input, HEADER_SIZE, reading->error) && window_size(input)) {
    bool is_whole = window_size(input) >= HEADER_SIZE;
    if (is_whole && text_starts_with(window_text(input), JFR_MAGIC) &&
        read_header(chunk, layout, reading)) {
      input->at += HEADER_SIZE;
      return true;
    }
    bool is_cut = !is_whole && *input->at == *JFR_MAGIC.data;
    warnings_add(reading->warnings, is_cut ? WARNING_TRUNCATED : WARNING_DAMAGED_CHUNK,
                 window_offset(input));
    input->at++;
    if (error_occurred(reading->error) || !window_skip_to(input, CHUNK_START, reading->error))
      break;
  }
  return false;
}

// Appends a record to `out`, without its prefix. Returns false if the input ends within it.
static bool copy_record(const Reading *reading, Prefix prefix, Buffer *out) {
  Window *input = reading->input;
  input->at += prefix.prefix_size;
  size_t rest = prefix.size - prefix.prefix_size;
  while (rest && window_fill(input, 1, reading->error) && window_size(input)) {
    size_t size = min_size(rest, window_size(input));
    if (!buffer_append(out, input->at, size)) return FAIL_MEMORY(reading->error);
    input->at += size;
    rest -= size;
  }
  return !rest;
}

static bool take_metadata(JfrChunk *chunk, const Reading *reading, Prefix prefix) {
  Buffer metadata = {0};
  bool is_whole = copy_record(reading, prefix, &metadata);
  buffer_free(is_whole ? &chunk->metadata : &metadata);
  if (is_whole) chunk->metadata = metadata;
  return is_whole;
}

static bool take_checkpoint(JfrChunk *chunk, const Reading *reading, Prefix prefix) {
  size_t start = chunk->constants.size;
  JfrCheckpoint checkpoint = {.offset = window_offset(reading->input)};
  checkpoint.is_whole = copy_record(reading, prefix, &chunk->constants);
  checkpoint.size = chunk->constants.size - start;
  return (BUFFER_PUSH(&chunk->checkpoints, checkpoint) || FAIL_MEMORY(reading->error)) &&
         checkpoint.is_whole;
}

// Spools the next event, and those that follow it in the window and end within `room` bytes.
static bool take_events(JfrChunk *chunk, const Reading *reading, Prefix prefix, uint64_t room) {
  Window *input = reading->input;
  if (prefix.size > max_string_size()) {
    warnings_add(reading->warnings, WARNING_TOO_LARGE, window_offset(input));
    return window_skip(input, prefix.size, reading->error);
  }
  if (!window_fill(input, prefix.size, reading->error)) return false;
  Text visible = {input->at, min_size(window_size(input), room)};
  size_t size = prefix.size;
  if (size > visible.size) return false;
  while (size < RUN_SIZE && visible.size - size >= MAX_PREFIX_SIZE) {
    Text rest = text_after(visible, size);
    Prefix next = read_prefix(rest);
    if (!next.size || next.size > min_size(rest.size, max_string_size()) ||
        next.type_id <= CHECKPOINT_TYPE_ID || starts_chunk(rest)) {
      break;
    }
    size += next.size;
  }
  spool_put(&chunk->events, window_offset(input));
  spool_put_text(&chunk->events, (Text){input->at, size});
  input->at += size;
  return true;
}

// The next offset at which the header says that a record starts, or that the chunk ends.
static int64_t next_landmark(const Layout *layout, int64_t offset) {
  int64_t next = layout->end;
  if (layout->metadata > offset) next = min_int64(next, layout->metadata);
  if (layout->last_checkpoint > offset) next = min_int64(next, layout->last_checkpoint);
  return next;
}

// Returns whether the chunk is whole, but for any damage that this has warned of.
static bool take_records(JfrChunk *chunk, const Layout *layout, const Reading *reading) {
  Window *input = reading->input;
  for (int64_t offset; (offset = window_offset(input)) < layout->end;) {
    if (!builder_check_cancel(reading->builder, reading->error) ||
        !window_fill(input, MAX_PREFIX_SIZE, reading->error) || starts_chunk(window_text(input))) {
      return false;
    }
    Prefix prefix = read_prefix(window_text(input));
    int64_t landmark = next_landmark(layout, offset);
    uint64_t room = (uint64_t)(landmark - offset);
    bool is_taken;
    if (!prefix.size || prefix.size > room) {
      if (window_size(input) < MAX_PREFIX_SIZE || landmark == INT64_MAX) return false;
      warnings_add(reading->warnings, WARNING_DAMAGED_CHUNK, offset);
      is_taken = window_skip(input, room, reading->error);
    } else if (prefix.type_id == METADATA_TYPE_ID) {
      is_taken = take_metadata(chunk, reading, prefix);
    } else if (prefix.type_id == CHECKPOINT_TYPE_ID) {
      is_taken = take_checkpoint(chunk, reading, prefix);
    } else {
      is_taken = take_events(chunk, reading, prefix, room);
    }
    if (!is_taken) return false;
  }
  return true;
}

bool jfr_next_chunk(JfrChunk *chunk, const Reading *reading) {
  jfr_chunk_free(chunk);
  *chunk = (JfrChunk){.events = reading_spool(reading)};
  Layout layout;
  if (error_occurred(reading->error) || !find_header(chunk, &layout, reading)) return false;
  chunk->is_whole = take_records(chunk, &layout, reading);
  if (!chunk->is_whole) {
    warnings_add(reading->warnings, WARNING_TRUNCATED, window_offset(reading->input));
    window_skip_to(reading->input, CHUNK_START, reading->error);
  }
  return !error_occurred(reading->error);
}

void jfr_chunk_free(JfrChunk *chunk) {
  BUFFERS_FREE(&chunk->metadata, &chunk->constants, &chunk->checkpoints);
  spool_free(&chunk->events);
}

JfrScan jfr_scan_start(const JfrChunk *chunk) {
  return (JfrScan){.runs =
                       spool_read(&chunk->events, (SpoolPart){0, spool_position(&chunk->events)})};
}

bool jfr_scan_next(JfrScan *scan) {
  JfrCursor *run = &scan->run;
  if (!jfr_bytes_left(run)) {
    if (!spool_has_more(&scan->runs)) return false;
    scan->run_offset = spool_get(&scan->runs);
    *run = jfr_cursor(spool_get_text(&scan->runs));
    if (!jfr_bytes_left(run)) return false;  // the spool failed
  }
  Prefix prefix = read_prefix(text_between(run->at, run->end));
  scan->offset = scan->run_offset;
  scan->type_id = prefix.type_id;
  scan->fields = text_between(run->at + prefix.prefix_size, run->at + prefix.size);
  scan->run_offset += (int64_t)prefix.size;
  run->at += prefix.size;
  return true;
}

void jfr_scan_stop(JfrScan *scan) { spool_cursor_free(&scan->runs); }
