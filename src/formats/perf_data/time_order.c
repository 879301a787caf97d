#include "formats/perf_data/time_order.h"

// About as many runs overlap as there are busy CPUs. With more, some records are read more slowly.
enum { CURSOR_COUNT = 256 };

typedef struct {
  int64_t time;
  int64_t run;
  int64_t position;  // in the spool
  int64_t offset;    // in the file
} Entry;

typedef struct {
  int64_t run;  // 0 for none
  SpoolCursor cursor;
} RunCursor;

bool time_order_open(TimeOrder *order, const Reading *reading) {
  *order = (TimeOrder){reading_spool(reading), .last_run = 1};
  order->sorter = sorter_create(builder_space(reading->builder), sizeof(Entry), 1, reading->error);
  return order->sorter && (buffer_zero_extend(&order->cursors, CURSOR_COUNT * sizeof(RunCursor)) ||
                           FAIL_MEMORY(reading->error));
}

bool time_order_add(TimeOrder *order, Record record, int64_t time) {
  order->last_run += time < order->last_time;
  order->last_time = time;
  Entry *entry = sorter_add_blank(order->sorter, order->spool.error);
  if (!entry) return false;
  *entry = (Entry){time, order->last_run, spool_position(&order->spool), record.offset};
  spool_put_text(&order->spool, record.bytes);
  return !error_occurred(order->spool.error);
}

bool time_order_next(TimeOrder *order, Record *record) {
  const Entry *entry = sorter_next(order->sorter, order->spool.error);
  if (!entry) return false;
  RunCursor *slot = BUFFER_ITEMS(RunCursor, &order->cursors) + entry->run % CURSOR_COUNT;
  if (slot->run != entry->run) {
    spool_cursor_free(&slot->cursor);
    SpoolPart rest = {entry->position, spool_position(&order->spool)};
    *slot = (RunCursor){entry->run, spool_read(&order->spool, rest)};
  }
  *record = (Record){spool_get_text(&slot->cursor), entry->offset};
  return record->bytes.data != NULL;
}

void time_order_close(TimeOrder *order) {
  for (size_t i = 0; i < BUFFER_COUNT(RunCursor, &order->cursors); i++) {
    spool_cursor_free(&BUFFER_ITEMS(RunCursor, &order->cursors)[i].cursor);
  }
  buffer_free(&order->cursors);
  sorter_destroy(order->sorter);
  spool_free(&order->spool);
}
