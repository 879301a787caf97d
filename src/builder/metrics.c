#include "builder/metrics.h"

enum { MAX_METRICS = 4096 };

static uint32_t unit_of(const Metrics *metrics, MetricId id) {
  return BUFFER_ITEMS(uint32_t, &metrics->unit_ids)[id - 1];
}

MetricId metrics_add(Metrics *metrics, Text name, Text unit, Error *error) {
  uint32_t unit_id = interner_add(&metrics->units, unit, error);
  Buffer full_name = {0};
  buffer_add(&full_name, name);
  MetricId id;
  while ((id = interner_find(&metrics->names, buffer_text(&full_name))) &&
         unit_of(metrics, id) != unit_id && buffer_add_char(&full_name, '/')) {
    buffer_add(&full_name, unit);
  }
  if (!id && interner_count(&metrics->names) == MAX_METRICS) {
    error_set(error, ERROR_BAD_INPUT, "the file has more than %d metrics", MAX_METRICS);
  } else if (!id && (BUFFER_PUSH(&metrics->unit_ids, unit_id) || FAIL_MEMORY(error))) {
    id = interner_add(&metrics->names, buffer_text(&full_name), error);
  }
  buffer_check(&full_name, error);
  buffer_free(&full_name);
  return error_occurred(error) ? 0 : id;
}

static MetricId default_metric(const Metrics *metrics) {
  static const char *const USUAL[] = {"duration", "time", "samples"};
  MetricId id = metrics->preferred;
  for (size_t i = 0; !id && i < COUNT_OF(USUAL); i++) {
    id = interner_find(&metrics->names, text_of(USUAL[i]));
  }
  return id ? id : 1;
}

bool metrics_write(const Metrics *metrics, TraceWriter *writer, Error *error) {
  MetricId usual = default_metric(metrics);
  bool ok = true;
  for (MetricId id = 1; ok && id <= interner_count(&metrics->names); id++) {
    StoredRow row = STORED_ROW(
        metrics, .id = id_value(id), .name = text_value(interner_key(&metrics->names, id)),
        .unit = text_value(interner_key(&metrics->units, unit_of(metrics, id))),
        .is_default = integer_value(id == usual));
    ok = trace_writer_insert(writer, row, error);
  }
  return ok;
}

void metrics_free(Metrics *metrics) {
  interner_free(&metrics->names);
  interner_free(&metrics->units);
  buffer_free(&metrics->unit_ids);
}
