#include "builder/allocations.h"

#include "base/numbers.h"

// An event passes through up to three sorters, and gets a new key for each.
typedef struct {
  int64_t key[3];
  int64_t offset;
  int64_t ts;
  int64_t bytes;
  int64_t address;
  int64_t lifetime;
  int64_t origin_thread;
  ThreadId thread;  // 0 in a record from allocations_attach, which has only the stack
  StackId stack;
  uint32_t heap;
  uint32_t origin;  // as ALLOCATION_ORIGIN
} Record;

typedef struct {
  int64_t allocated;
  int64_t live;
} Sums;

bool allocations_open(Allocations *allocations, BuildState *state, Error *error) {
  allocations->state = state;
  allocations->by_offset = sorter_create(&state->space, sizeof(Record), 2, error);
  allocations->by_address = sorter_create(&state->space, sizeof(Record), 4, error);
  allocations->by_thread = sorter_create(&state->space, sizeof(Record), 4, error);
  return !error_occurred(error);
}

static bool sort_by(Sorter *sorter, Record record, int64_t first, int64_t second, Error *error) {
  record.key[0] = first;
  record.key[1] = second;
  record.key[2] = record.ts;
  return sorter_add(sorter, &record, error);
}

static Record make_record(Allocations *allocations, int64_t ts, const Allocation *allocation,
                          Error *error) {
  allocations->has_frees |= allocation->bytes < 0 && allocation->address;
  return (Record){.ts = ts,
                  .bytes = allocation->bytes,
                  .address = allocation->address,
                  .thread = allocation->thread,
                  .heap = interner_add(&allocations->heaps, allocation->heap, error)};
}

bool allocations_add(Allocations *allocations, int64_t offset, int64_t ts,
                     const Allocation *allocation, Error *error) {
  Record record = make_record(allocations, ts, allocation, error);
  record.offset = offset;
  return record.heap && sort_by(allocations->by_offset, record, offset, 1, error);
}

bool allocations_add_with_stack(Allocations *allocations, int64_t ts, StackId stack,
                                const Allocation *allocation, Error *error) {
  Record record = make_record(allocations, ts, allocation, error);
  record.stack = stack;
  return record.heap &&
         (record.address
              ? sort_by(allocations->by_address, record, record.heap, record.address, error)
              : sort_by(allocations->by_thread, record, record.thread, 0, error));
}

static bool add_to_sums(Allocations *allocations, const AllocationSeries *series, Error *error) {
  allocations->series_thread = series->thread;
  for (size_t i = 0; i < series->count; i++) {
    if (!buffer_zero_extend(&allocations->series_sums,
                            (series->stacks[i] + (size_t)1) * sizeof(Sums)))
      return FAIL_MEMORY(error);
    Sums *sums = BUFFER_ITEMS(Sums, &allocations->series_sums) + series->stacks[i];
    sums->allocated = saturating_add(sums->allocated, max_int64(series->bytes[i], 0));
    sums->live = saturating_add(sums->live, series->bytes[i]);
  }
  return true;
}

static bool charge_sums(Allocations *allocations, Error *error) {
  StackTotals *totals = &allocations->state->totals;
  ThreadId thread = allocations->series_thread;
  for (StackId stack = 0; stack < BUFFER_COUNT(Sums, &allocations->series_sums); stack++) {
    Sums sums = BUFFER_ITEMS(Sums, &allocations->series_sums)[stack];
    if (sums.allocated && !(stack_totals_charge(totals, thread, stack, allocations->allocated,
                                                (Number){sums.allocated, false}, error) &&
                            stack_totals_charge(totals, thread, stack, allocations->live,
                                                (Number){sums.live, false}, error))) {
      return false;
    }
  }
  return true;
}

bool allocations_add_series(Allocations *allocations, const AllocationSeries *series,
                            Error *error) {
  allocations->has_frees = true;
  uint32_t heap = interner_add(&allocations->heaps, series->heap, error);
  if (!heap) return false;
  ThreadId thread = series->thread;
  EventBatch batch;
  batch.count = series->count;
  for (size_t i = 0; i < batch.count; i++) {
    int64_t if_free = series->lifetimes[i] ? -1 : 0;  // a mask, since no branch could be predicted
    batch.columns[ALLOCATION_TS][i] = series->times[i];
    batch.columns[ALLOCATION_STACK][i] = series->stacks[i] & ~if_free;
    batch.columns[ALLOCATION_BYTES][i] = series->bytes[i];
    batch.columns[ALLOCATION_ADDRESS][i] = 0;
    batch.columns[ALLOCATION_HEAP][i] = heap;
    batch.columns[ALLOCATION_ORIGIN][i] = (series->stacks[i] + (int64_t)1) & if_free;
    batch.columns[ALLOCATION_ORIGIN_THREAD][i] = thread & if_free;
    batch.columns[ALLOCATION_LIFETIME][i] = series->lifetimes[i];
  }
  BuildState *state = allocations->state;
  return trace_writer_add_batch(state->writer, EVENTS_ALLOCATIONS, thread, &batch, error) &&
         add_to_sums(allocations, series, error);
}

bool allocations_attach(Allocations *allocations, int64_t offset, StackId stack, Error *error) {
  return sort_by(allocations->by_offset, (Record){.stack = stack}, offset, 0, error);
}

static bool join_with_stacks(Allocations *allocations, Error *error) {
  StackId stack = 0;
  for (const Record *next;
       (next = build_next_record(allocations->state, allocations->by_offset, error));) {
    Record record = *next;
    record.stack = stack;
    stack = next->stack;
    if (record.thread &&
        !sort_by(allocations->by_address, record, record.heap, record.address, error)) {
      break;
    }
  }
  return !error_occurred(error);
}

// A free is charged to the thread and stack of its allocation, or to nothing if that is unknown.
static bool charge(const Allocations *allocations, const Record *record, Error *error) {
  StackTotals *totals = &allocations->state->totals;
  Number bytes = {record->bytes, false};
  if (record->origin) {
    return stack_totals_charge(totals, (ThreadId)record->origin_thread, record->origin - 1,
                               allocations->live, bytes, error);
  }
  return record->bytes <= 0 ||
         (stack_totals_charge(totals, record->thread, record->stack, allocations->allocated, bytes,
                              error) &&
          (!allocations->live || stack_totals_charge(totals, record->thread, record->stack,
                                                     allocations->live, bytes, error)));
}

static bool match_frees(Allocations *allocations, Error *error) {
  Record live = {0};  // the allocation at the current address, if it has not been freed
  for (const Record *next;
       (next = build_next_record(allocations->state, allocations->by_address, error));) {
    Record record = *next;
    if (record.bytes > 0) {
      live = record;
    } else if (record.bytes < 0 && live.address && live.address == record.address &&
               live.heap == record.heap) {
      record.origin = live.stack + 1;
      record.origin_thread = live.thread;
      record.lifetime = saturating_subtract(record.ts, live.ts);
      if (record.bytes == FREE_OF_UNKNOWN_SIZE) record.bytes = -live.bytes;
      live.address = 0;
    }
    if (record.bytes == FREE_OF_UNKNOWN_SIZE) continue;
    if (!sort_by(allocations->by_thread, record, record.thread, 0, error)) break;
  }
  return !error_occurred(error);
}

static bool write_events(Allocations *allocations, Error *error) {
  BuildState *state = allocations->state;
  for (const Record *record; (record = build_next_record(state, allocations->by_thread, error));) {
    const int64_t row[ALLOCATION_COLUMNS] = {[ALLOCATION_TS] = record->ts,
                                             [ALLOCATION_STACK] = record->stack,
                                             [ALLOCATION_BYTES] = record->bytes,
                                             [ALLOCATION_ADDRESS] = record->address,
                                             [ALLOCATION_HEAP] = record->heap,
                                             [ALLOCATION_ORIGIN] = record->origin,
                                             [ALLOCATION_ORIGIN_THREAD] = record->origin_thread,
                                             [ALLOCATION_LIFETIME] = record->lifetime};
    if (!trace_writer_add(state->writer, EVENTS_ALLOCATIONS, record->thread, row, error) ||
        !charge(allocations, record, error))
      break;
  }
  for (uint32_t id = 1; id <= interner_count(&allocations->heaps) && !error_occurred(error); id++) {
    Text name = interner_key(&allocations->heaps, id);
    trace_writer_insert(state->writer,
                        STORED_ROW(heaps, .id = id_value(id), .name = text_value(name)), error);
  }
  return !error_occurred(error);
}

bool allocations_write(Allocations *allocations, Error *error) {
  if (!interner_count(&allocations->heaps)) return true;
  Metrics *metrics = &allocations->state->metrics;
  allocations->allocated = metrics_add(metrics, TEXT("alloc_bytes"), TEXT("bytes"), error);
  if (allocations->has_frees) {
    allocations->live = metrics_add(metrics, TEXT("live_bytes"), TEXT("bytes"), error);
  }
  return !error_occurred(error) && charge_sums(allocations, error) &&
         join_with_stacks(allocations, error) && match_frees(allocations, error) &&
         write_events(allocations, error);
}

void allocations_close(Allocations *allocations) {
  interner_free(&allocations->heaps);
  buffer_free(&allocations->series_sums);
  sorter_destroy(allocations->by_offset);
  sorter_destroy(allocations->by_address);
  sorter_destroy(allocations->by_thread);
}
