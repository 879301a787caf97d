// Slices with the same start are later sorted longest first. That would make a zero-length pair the
// child of a slice that began after the pair had ended:
//
//     B tick 5, E tick 5, B work 5, E work 9
//
// So `tick` is held back until `work` ends, and takes the same sort key (`order`). The tie is then
// broken by file order, which keeps `tick` first.
#include "builder/pairing.h"

#include "base/numbers.h"

// Bounds memory if the clock never advances.
enum { MAX_WAITING = 1 << 16 };

typedef struct {
  SliceBoundary begin;
  uint32_t level;
  Buffer before;  // SliceRecord: the zero-length pairs just before it
} OpenSlice;

static inline bool emit_all(Pairing *pairing, Buffer *slices, int64_t order, Error *error) {
  bool ok = buffer_check(slices, error);
  for (size_t i = 0; ok && i < BUFFER_COUNT(SliceRecord, slices); i++) {
    SliceRecord slice = BUFFER_ITEMS(SliceRecord, slices)[i];
    slice.order = order;
    ok = pairing->emit(pairing->context, slice, error);
  }
  if (slices->data) buffer_free(slices);
  return ok;
}

// Takes over `open->before`. `end` is NULL for an unfinished slice.
static inline bool close_slice(Pairing *pairing, OpenSlice *open, const SliceBoundary *end,
                               Error *error) {
  const SliceBoundary *begin = &open->begin;
  if (!end) warnings_add(pairing->warnings, WARNING_UNFINISHED_SLICE, begin->offset);
  SliceRecord slice = {
      .ts = begin->ts,
      .order = -saturating_subtract(end ? end->ts : pairing->last_ts, begin->ts),
      .offset = begin->offset,
      .frame = dictionary_slice_frame(pairing->dictionary, begin->name, begin->category, error),
      .flags = (uint16_t)(begin->flags | (begin->kind == BOUNDARY_ENDLESS ? 0 : IS_PAIRED) |
                          (end ? 0 : IS_UNFINISHED)),
      .level = min_size(open->level, MAX_STACK_FRAMES - 1) & (MAX_STACK_FRAMES - 1),
      .details = begin->details,
      .end_details = end ? end->details : 0};
  if (end && end->flags & CARRIES_FLOW) {
    slice.flags |= CARRIES_FLOW;
    flows_attach_end(pairing->flows, begin->offset, end->offset, error);
  }
  if (slice.order || !end) {
    return emit_all(pairing, &open->before, slice.order, error) && slice.frame &&
           pairing->emit(pairing->context, slice, error);
  }
  slice.flags |= IS_ZERO_LENGTH;
  buffer_add(&open->before, buffer_text(&pairing->waiting));
  BUFFER_PUSH(&open->before, slice);
  buffer_free(&pairing->waiting);
  pairing->waiting = open->before;
  return slice.frame && buffer_check(&pairing->waiting, error);
}

static bool count_uses(Pairing *pairing, const SliceBoundary *begin, int change) {
  size_t highest = max_size(begin->name, begin->category);
  if (!buffer_zero_extend(&pairing->uses, (highest + 1) * sizeof(size_t))) return false;
  BUFFER_ITEMS(size_t, &pairing->uses)[begin->name] += (size_t)change;
  BUFFER_ITEMS(size_t, &pairing->uses)[begin->category] += (size_t)change;
  return true;
}

// A quick test that spares an unmatched end event the search through all open slices.
static bool could_match(const Pairing *pairing, StringId in_end) {
  return !in_end || (in_end < BUFFER_COUNT(size_t, &pairing->uses) &&
                     BUFFER_ITEMS(size_t, &pairing->uses)[in_end]);
}

// Closes the open slice at `index`, and removes it.
static inline bool close_at(Pairing *pairing, size_t index, const SliceBoundary *end,
                            Error *error) {
  OpenSlice *open = BUFFER_ITEMS(OpenSlice, &pairing->open) + index;
  if (index < pairing->counted) {
    count_uses(pairing, &open->begin, -1);
    pairing->counted--;
  }
  bool ok = close_slice(pairing, open, end, error);
  pairing->open.size -= sizeof *open;
  size_t later = pairing->open.size - index * sizeof *open;
  if (later) memmove(open, open + 1, later);
  return ok;
}

// Closes the innermost slice that matches the end event's name and category.
static bool add_end(Pairing *pairing, const SliceBoundary *end, Error *error) {
  const OpenSlice *open = BUFFER_ITEMS(OpenSlice, &pairing->open);
  size_t count = BUFFER_COUNT(OpenSlice, &pairing->open);
  if (count && boundary_closes(end, &open[count - 1].begin)) {
    return close_at(pairing, count - 1, end, error);
  }
  for (; pairing->counted < count; pairing->counted++) {
    if (!count_uses(pairing, &open[pairing->counted].begin, 1)) return FAIL_MEMORY(error);
  }
  bool may_match = could_match(pairing, end->name) && could_match(pairing, end->category);
  for (size_t i = count; may_match && i-- > 0;) {
    if (boundary_closes(end, &open[i].begin)) return close_at(pairing, i, end, error);
  }
  warnings_add(pairing->warnings, WARNING_UNMATCHED_END, end->offset);
  return true;
}

bool pairing_add(Pairing *pairing, const SliceBoundary *boundary, Error *error) {
  const SliceRecord *waiting = BUFFER_LAST(SliceRecord, &pairing->waiting);
  if (waiting &&
      (waiting->ts < boundary->ts || BUFFER_COUNT(SliceRecord, &pairing->waiting) >= MAX_WAITING) &&
      !emit_all(pairing, &pairing->waiting, 0, error)) {
    return false;
  }
  if (boundary->kind == BOUNDARY_END) return add_end(pairing, boundary, error);

  const OpenSlice *outer = BUFFER_LAST(OpenSlice, &pairing->open);
  uint32_t level = outer ? outer->level + 1 : 0;
  if (boundary->kind != BOUNDARY_BEGIN) {
    OpenSlice open = {*boundary, .level = level};
    SliceBoundary end = {.ts = boundary->ts};
    return close_slice(pairing, &open, boundary->kind == BOUNDARY_INSTANT ? &end : NULL, error);
  }
  if (!buffer_reserve(&pairing->open, sizeof(OpenSlice))) return FAIL_MEMORY(error);
  size_t index = BUFFER_COUNT(OpenSlice, &pairing->open);
  BUFFER_ITEMS(OpenSlice, &pairing->open)[index] = (OpenSlice){*boundary, level, pairing->waiting};
  pairing->open.size += sizeof(OpenSlice);
  pairing->waiting = (Buffer){0};
  return true;
}

bool pairing_flush(Pairing *pairing, Error *error) {
  for (size_t i = BUFFER_COUNT(OpenSlice, &pairing->open); i-- > 0;) {
    if (!close_at(pairing, i, NULL, error)) return false;
  }
  return emit_all(pairing, &pairing->waiting, 0, error);
}

void pairing_free(Pairing *pairing) {
  for (size_t i = 0; i < BUFFER_COUNT(OpenSlice, &pairing->open); i++) {
    buffer_free(&BUFFER_ITEMS(OpenSlice, &pairing->open)[i].before);
  }
  BUFFERS_FREE(&pairing->open, &pairing->uses, &pairing->waiting);
}
