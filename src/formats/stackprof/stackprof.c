// Parses the file. A sample's data is spread over up to four lists, so the lists are spooled.
#include "formats/stackprof/stackprof.h"

#include "formats/stackprof/document.h"
#include "formats/stackprof/profile.h"
#include "input/json/number.h"

typedef struct {
  const Reading *reading;
  Document document;
  StackprofProfile profile;
  Interner text_ids;
  Buffer name;
  Buffer file;
} Reader;

static bool is_dump(Text bytes) {
  // In a dump, the byte before each of these keys gives its length.
  return text_starts_with(bytes, TEXT("\x04\x08{")) &&
         (text_find(bytes, TEXT("\tmode")) || text_find(bytes, TEXT("\vframes")));
}

bool stackprof_recognise(const Head *head) {
  // Any one member can be longer than the head.
  bool ends_in_raw = !head->is_whole && head->member_count &&
                     text_equal(head->keys[head->member_count - 1], TEXT("raw"));
  return is_dump(head->bytes) || head_member_holds(head, "frames", "total_samples") ||
         (head_member_starts(head, "mode", "\"") && head_member_starts(head, "frames", "{")) ||
         head_member_starts(head, "missed_samples", "#") ||
         head_member_starts(head, "raw_lines", "[#") ||
         head_member_starts(head, "raw_sample_timestamps", "[#") ||
         head_member_starts(head, "raw_timestamp_deltas", "[#") ||
         (ends_in_raw && head_member_starts(head, "raw", "[#"));
}

// Frame ids are normally addresses, but `stackprof --dump` of several files uses digests. A digest
// is mapped to a negative number, which no address has.
static int64_t key_as_id(Reader *reader) {
  Text key = buffer_text(&reader->document.key);
  int64_t id;
  if (text_to_int64(key, &id)) return id;
  return NO_INTEGER + interner_add(&reader->text_ids, key, reader->reading->error);
}

static void read_edges(Reader *reader, int64_t caller) {
  Document *document = &reader->document;
  for (DocumentWalk walk = document_walk_hash(document); document_step(&walk);) {
    int64_t callee = key_as_id(reader);
    int64_t count = document_take_integer(document);
    if (document_has_stopped(document)) return;
    spool_put(&reader->profile.spool, caller);
    spool_put(&reader->profile.spool, callee);
    spool_put(&reader->profile.spool, count);
  }
}

// Each line has [total, self]. The frame that they belong to is the next to be added.
static void read_line_counts(Reader *reader) {
  Document *document = &reader->document;
  StackprofProfile *profile = &reader->profile;
  for (DocumentWalk walk = document_walk_hash(document); document_step(&walk);) {
    StackprofLine counts = {.frame = (uint32_t)BUFFER_COUNT(StackprofFrame, &profile->frames)};
    bool has_line = text_to_int64(buffer_text(&document->key), &counts.line);
    JsonItems pair = json_items(document_take_json(document));
    if (has_line && json_next_item(&pair) && json_scaled_integer(pair.value, 0, &counts.total) &&
        json_next_item(&pair) && json_scaled_integer(pair.value, 0, &counts.self) &&
        counts.self >= 0 && counts.total >= counts.self) {
      BUFFER_PUSH(&profile->line_counts, counts);
    }
  }
  buffer_check(&profile->line_counts, reader->reading->error);
}

static Text copy_text(Reader *reader, Buffer *copy) {
  copy->size = 0;
  buffer_add(copy, document_take_text(&reader->document));
  return buffer_text(copy);
}

static void add_frame(Reader *reader, int64_t id, Frame frame, StackprofFrame counts) {
  const Reading *reading = reader->reading;
  StackprofProfile *profile = &reader->profile;
  if (interner_find(&profile->frame_ids, KEY_OF(id))) {
    warnings_add(reading->warnings, WARNING_BAD_RECORD, window_offset(reading->input));
    return;
  }
  // Ruby has no name for some frames.
  if (!frame.name.size) frame.name = TEXT("(unknown)");
  counts.frame = reading_frame(reading, &frame);
  if (BUFFER_PUSH(&profile->frames, counts)) {
    interner_add(&profile->frame_ids, KEY_OF(id), reading->error);
  }
}

static void read_frame(Reader *reader) {
  Document *document = &reader->document;
  int64_t id = key_as_id(reader);
  size_t frames_size = reader->profile.frames.size;
  size_t lines_size = reader->profile.line_counts.size;
  Frame frame = {0};
  StackprofFrame counts = {.self = NO_INTEGER, .total = NO_INTEGER};
  for (DocumentWalk walk = document_walk_hash(document); document_step(&walk);) {
    if (document_at_key(document, "name")) {
      frame.name = copy_text(reader, &reader->name);
    } else if (document_at_key(document, "file")) {
      frame.file = copy_text(reader, &reader->file);
    } else if (document_at_key(document, "line")) {
      frame.start_line = document_take_integer(document);
    } else if (document_at_key(document, "samples")) {
      counts.self = document_take_integer(document);
    } else if (document_at_key(document, "total_samples")) {
      counts.total = document_take_integer(document);
    } else if (document_at_key(document, "edges")) {
      read_edges(reader, id);
    } else if (document_at_key(document, "lines")) {
      read_line_counts(reader);
    } else {
      document_skip(document);
    }
  }
  if (!document_has_stopped(document)) add_frame(reader, id, frame, counts);
  if (reader->profile.frames.size == frames_size) reader->profile.line_counts.size = lines_size;
}

static void read_frames(Reader *reader) {
  StackprofList *edges = &reader->profile.edges;
  edges->offset = window_offset(reader->reading->input);
  edges->part.start = spool_position(&reader->profile.spool);
  for (DocumentWalk walk = document_walk_hash(&reader->document); document_step(&walk);) {
    read_frame(reader);
  }
  edges->part.end = spool_position(&reader->profile.spool);
}

static void read_list(Reader *reader, StackprofList *list) {
  list->offset = window_offset(reader->reading->input);
  list->part = document_spool_integers(&reader->document, &reader->profile.spool);
}

static StackprofMode mode_named(Text name) {
  static const char *const NAMES[] = {
      [MODE_WALL] = "wall", [MODE_CPU] = "cpu", [MODE_OBJECT] = "object", [MODE_CUSTOM] = "custom"};
  StackprofMode mode = MODE_CUSTOM;
  while (mode != MODE_UNKNOWN && !text_equal(name, text_of(NAMES[mode]))) mode--;
  return mode;
}

static void read_metadata(Reader *reader) {
  Document *document = &reader->document;
  StackprofProfile *profile = &reader->profile;
  Text value = document_take_json(document);
  if (!value.data) return;
  if (document_at_key(document, "mode")) {
    profile->mode = mode_named(json_text(value, &reader->name));
  } else if (document_at_key(document, "interval") &&
             !json_scaled_integer(value, 0, &profile->interval)) {
    profile->interval = 0;
  }
  reading_json_metadata(reader->reading, buffer_text(&document->key), value);
}

static void read_document(Reader *reader) {
  Document *document = &reader->document;
  StackprofProfile *profile = &reader->profile;
  for (DocumentWalk walk = document_walk_hash(document); document_step(&walk);) {
    if (document_at_key(document, "frames")) {
      read_frames(reader);
    } else if (document_at_key(document, "raw")) {
      read_list(reader, &profile->stacks);
    } else if (document_at_key(document, "raw_lines")) {
      read_list(reader, &profile->lines);
    } else if (document_at_key(document, "raw_sample_timestamps")) {
      read_list(reader, &profile->timestamps);
    } else if (document_at_key(document, "raw_timestamp_deltas")) {
      read_list(reader, &profile->deltas);
    } else {
      read_metadata(reader);
    }
  }
}

bool stackprof_read(const Reading *reading) {
  Reader reader = {reading, document_open(reading), .profile.spool = reading_spool(reading)};
  StackprofProfile *profile = &reader.profile;
  Error *error = reading->error;
  read_document(&reader);
  bool ok = document_close(&reader.document) && buffer_check(&profile->frames, error) &&
            buffer_check(&reader.name, error) && buffer_check(&reader.file, error) &&
            stackprof_add_profile(reading, profile);
  spool_free(&profile->spool);
  interner_free(&profile->frame_ids);
  interner_free(&reader.text_ids);
  BUFFERS_FREE(&profile->frames, &profile->line_counts, &reader.name, &reader.file);
  return ok;
}
