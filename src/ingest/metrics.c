#include "ingest/metrics.h"

enum { MOST_METRICS = 4096 };

typedef struct {
  ThreadId thread;
  StackId stack;
  MetricId metric;
} TotalKey;

typedef struct {
  ThreadId thread;
  int64_t whole;  // the integers, which stay exact
  double fractional;
} Total;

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
  if (!id && interner_count(&metrics->names) == MOST_METRICS) {
    error_set(error, ERROR_BAD_INPUT, "the file has more than %d metrics", MOST_METRICS);
  } else if (!id && (BUFFER_PUSH(&metrics->unit_ids, unit_id) || FAIL_MEMORY(error))) {
    id = interner_add(&metrics->names, buffer_text(&full_name), error);
  }
  buffer_check(&full_name, error);
  buffer_free(&full_name);
  return error_occurred(error) ? 0 : id;
}

// Charges come a thread at a time, so a look at `recent` mostly spares the hash table.
static Total *find_total(Metrics *metrics, TotalKey key, Error *error) {
  if (!buffer_zero_extend(&metrics->recent, key.metric * sizeof(Buffer))) return NULL;
  Buffer *recent = BUFFER_ITEMS(Buffer, &metrics->recent) + (key.metric - 1);
  if (!buffer_zero_extend(recent, (key.stack + (size_t)1) * sizeof(uint32_t))) return NULL;
  uint32_t *id = BUFFER_ITEMS(uint32_t, recent) + key.stack;
  if (!*id || BUFFER_ITEMS(Total, &metrics->totals)[*id - 1].thread != key.thread) {
    *id = interner_add(&metrics->total_keys, KEY_OF(key), error);
    if (!*id || !buffer_zero_extend(&metrics->totals, *id * sizeof(Total))) return NULL;
  }
  return BUFFER_ITEMS(Total, &metrics->totals) + (*id - 1);
}

bool metrics_charge(Metrics *metrics, ThreadId thread, StackId stack, MetricId metric, Number value,
                    Error *error) {
  Total *total = find_total(metrics, (TotalKey){thread, stack, metric}, error);
  if (!total) return FAIL_MEMORY(error);
  total->thread = thread;
  if (!value.is_real) total->whole = saturating_add(total->whole, value.bits);
  if (value.is_real && !isnan(real_from_bits(value.bits)))
    total->fractional += real_from_bits(value.bits);
  return true;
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
    ok = trace_writer_insert(writer, "metrics",
                             VALUES(id_value(id), text_value(interner_key(&metrics->names, id)),
                                    text_value(interner_key(&metrics->units, unit_of(metrics, id))),
                                    integer_value(id == usual)),
                             error);
  }
  for (uint32_t id = 1; ok && id <= interner_count(&metrics->total_keys); id++) {
    TotalKey key;
    INTERNER_GET(&metrics->total_keys, id, key);
    Total sum = BUFFER_ITEMS(Total, &metrics->totals)[id - 1];
    Value total = sum.fractional == 0 ? integer_value(sum.whole)
                                      : simplest_number((double)sum.whole + sum.fractional);
    ok = (!sum.whole && sum.fractional == 0) ||
         trace_writer_insert(
             writer, "stack_totals",
             VALUES(id_value(key.thread), integer_value(key.stack), id_value(key.metric), total),
             error);
  }
  return ok;
}

void metrics_free(Metrics *metrics) {
  interner_free(&metrics->names);
  interner_free(&metrics->units);
  interner_free(&metrics->total_keys);
  for (size_t i = 0; i < BUFFER_COUNT(Buffer, &metrics->recent); i++)
    buffer_free(BUFFER_ITEMS(Buffer, &metrics->recent) + i);
  BUFFERS_FREE(&metrics->unit_ids, &metrics->totals, &metrics->recent);
}
