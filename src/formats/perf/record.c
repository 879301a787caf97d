#include "formats/perf/record.h"

static ThreadId find_thread(const Reading *reading, const PerfHeading *heading) {
  // Without thread ids, only the command tells threads apart.
  Value tid = heading->tid.type == VALUE_NULL ? text_value(heading->command) : heading->tid;
  ThreadId id =
      builder_thread(reading->builder, heading->pid, tid, heading->command, reading->error);
  if (id && heading->pid.type != VALUE_NULL && heading->pid.integer == tid.integer) {
    Topology *topology = builder_topology(reading->builder);
    const ProcessOrThread *main_thread = topology_thread_at(topology, id);
    topology_process_at(topology, main_thread->process)->name = main_thread->name;
  }
  return id;
}

void perf_record_open(PerfRecord *record, const PerfHeading *heading) {
  Error *error = record->reading->error;
  record->sample = (Sample){find_thread(record->reading, heading), .ts = heading->ts};
  record->event =
      interner_add(&record->events.names, heading->event.data ? heading->event : TEXT(""), error);
  record->pid = (heading->pid.type != VALUE_NULL ? heading->pid : heading->tid).integer;
  record->cpu = heading->cpu;
  record->period = heading->period;
  record->rest.size = record->frames.size = 0;
  record->is_open = buffer_add(&record->rest, heading->rest) || FAIL_MEMORY(error);
}

// Returns the cache's slot for the frame, or NULL on failure.
static FrameId *find_frame_slot(PerfRecord *record, const PerfFrame *frame, Text address) {
  Error *error = record->reading->error;
  Buffer *key = &record->scratch;
  key->size = 0;
  buffer_add(key, frame->symbol);
  buffer_add_char(key, '\0');
  buffer_add(key, frame->object);
  buffer_add_char(key, '\0');
  buffer_add(key, address);
  return buffer_check(key, error) ? id_cache_slot(&record->frame_ids, buffer_text(key), error)
                                  : NULL;
}

static Frame describe_frame(const PerfRecord *record, const PerfFrame *printed,
                            bool is_in_call_graph) {
  const Text unknown = TEXT("[unknown]");
  Frame frame = {.name = printed->symbol};
  Text object = printed->object;
  if (!object.size || text_equal(object, TEXT("inlined")) || text_equal(object, unknown))
    return frame;
  frame.module = object;
  perf_mappings_locate(&record->mappings, printed->address, is_in_call_graph, record->pid, &frame);
  if (text_equal(frame.name, unknown) || frame.name.data == printed->address.data)
    frame.name = NO_TEXT;
  return frame;
}

// Adds the frame, and caches it in `slot` unless it stands for several.
static void add_new_frame(PerfRecord *record, const PerfFrame *printed, Frame frame,
                          FrameId *slot) {
  if (!perf_may_hold_inlined(printed)) {
    *slot = reading_frame(record->reading, &frame);
    BUFFER_PUSH(&record->frames, *slot);
    return;
  }
  for (Text symbol = printed->symbol; symbol.size;) {
    frame.name = perf_take_innermost(&symbol);
    FrameId id = reading_frame(record->reading, &frame);
    BUFFER_PUSH(&record->frames, id);
  }
}

void perf_record_add_frame(PerfRecord *record, const PerfFrame *frame) {
  record->saw_objects |= frame->object.data != NULL;
  FrameId *slot = find_frame_slot(record, frame, frame->address);
  if (slot && *slot) {
    BUFFER_PUSH(&record->frames, *slot);
  } else if (slot) {
    add_new_frame(record, frame, describe_frame(record, frame, true), slot);
  }
}

// What its printed address means depends on the process, so it is cached by the resulting one.
static void add_heading_frame(PerfRecord *record, const PerfFrame *printed) {
  record->saw_objects |= printed->object.data != NULL;
  Frame frame = describe_frame(record, printed, false);
  const uint64_t address[] = {frame.address, frame.mapping.kind};
  FrameId *slot = find_frame_slot(record, printed, KEY_OF(address));
  if (slot && *slot) {
    BUFFER_PUSH(&record->frames, *slot);
  } else if (slot) {
    add_new_frame(record, printed, frame, slot);
  }
}

bool perf_record_read_side_band(PerfRecord *record, Text line) {
  size_t build_ids = interner_count(&record->mappings.texts);
  bool is_mapping = perf_mappings_add(&record->mappings, line, record->reading->error);
  // A file may have been rebuilt, and the cached frames have its former build id.
  if (interner_count(&record->mappings.texts) != build_ids) id_cache_free(&record->frame_ids);
  return is_mapping;
}

// If the record has no call graph, takes its frame from the end of the heading. This cannot be
// decided until the line after the heading has been read.
static void resolve_heading_frame(PerfRecord *record) {
  if (record->frames.size) return;
  Text rest = buffer_text(&record->rest);
  PerfFrame frame = perf_take_heading_frame(&rest);
  record->rest.size = rest.size;
  if (frame.symbol.data) add_heading_frame(record, &frame);
}

void perf_record_set_source_line(PerfRecord *record, Text file, int64_t line) {
  Dictionary *dictionary = builder_dictionary(record->reading->builder);
  Error *error = record->reading->error;
  resolve_heading_frame(record);
  FrameId *last = BUFFER_LAST(FrameId, &record->frames);
  if (!last) return;
  StringId file_id = dictionary_string(dictionary, file, error);
  *last = dictionary_frame_in_file(dictionary, *last, file_id, line, error);
}

void perf_record_close(PerfRecord *record) {
  const Reading *reading = record->reading;
  if (!record->is_open) return;
  record->is_open = false;
  resolve_heading_frame(record);
  if (!buffer_check(&record->frames, reading->error)) return;
  record->sample.stack = reading_stack_from_leaf(reading, BUFFER_ITEMS(FrameId, &record->frames),
                                                 BUFFER_COUNT(FrameId, &record->frames));
  record->sample.labels = perf_events_labels(&record->events, record->event, record->cpu,
                                             trim_blanks(buffer_text(&record->rest)));
  perf_events_add_sample(&record->events, record->event, &record->sample, record->period);
}

void perf_record_free(PerfRecord *record) {
  perf_events_free(&record->events);
  perf_mappings_free(&record->mappings);
  id_cache_free(&record->frame_ids);
  BUFFERS_FREE(&record->rest, &record->frames, &record->scratch);
}
