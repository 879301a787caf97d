#include "formats/jfr/jfr.h"

#include "formats/jfr/events.h"

bool jfr_recognise(const Head *head) { return text_starts_with(head->bytes, JFR_MAGIC); }

// A chunk that was cut short may lack its metadata. The JVM's ids of types last, so the types of
// the chunk before are then kept.
static void update_types(JfrTypes *types, const JfrChunk *chunk, const Reading *reading) {
  JfrTypes fresh = {0};
  bool is_usable = jfr_read_types(&fresh, buffer_text(&chunk->metadata), reading->error);
  jfr_types_free(is_usable ? types : &fresh);
  if (is_usable) {
    *types = fresh;
  } else if (chunk->metadata.size || chunk->is_whole) {
    warnings_add(reading->warnings, WARNING_DAMAGED_CHUNK, chunk->offset);
  }
}

static void prefer_a_metric(const Reading *reading) {
  static const char *const BEST_FIRST[] = {"samples", "cpu_samples", "wall_samples", "alloc_bytes"};
  Metrics *metrics = builder_metrics(reading->builder);
  for (size_t i = 0; !metrics->preferred && i < COUNT_OF(BEST_FIRST); i++)
    metrics->preferred = interner_find(&metrics->names, text_of(BEST_FIRST[i]));
}

bool jfr_read(const Reading *reading) {
  Source *source = builder_source(reading->builder);
  JfrRecording recording = {0};
  JfrChunk chunk = {0};
  JfrTypes types = {0};
  while (jfr_next_chunk(&chunk, reading)) {
    update_types(&types, &chunk, reading);
    if (!jfr_type_count(&types)) continue;
    if (source->clock_base == NO_TIME) source->clock_base = chunk.start_ns;
    JfrDecoder decoder = jfr_decoder_open(reading, &chunk, &types, source->clock_base);
    jfr_read_events(&recording, &decoder);
    jfr_decoder_close(&decoder);
  }
  if (!jfr_type_count(&types)) {
    error_set(
        reading->error, ERROR_BAD_INPUT,
        "the file is a Java Flight Recorder file that is damaged, or ends before the metadata "
        "that describes its events (read to byte %lld)",
        (long long)window_offset(reading->input));
  }
  prefer_a_metric(reading);
  jfr_types_free(&types);
  jfr_chunk_free(&chunk);
  jfr_threads_free(&recording.threads);
  return !error_occurred(reading->error);
}
