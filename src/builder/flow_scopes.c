// A guest is a point in a process that starts none of these flows, such as a kernel on a GPU.
#include "builder/flow_scopes.h"

#include <stdlib.h>

typedef struct {
  bool has_start;
  bool has_end;
  bool is_listed;         // in `unended`
  uint32_t guest_number;  // from 1, among the processes with guests, in file order
} Use;

typedef struct {
  size_t points;
  uint32_t processes;
} GuestCount;

static int compare(int64_t a, int64_t b) { return (a > b) - (a < b); }

static int by_offset(const void *a, const void *b) {
  return compare(((const BoundPoint *)a)->offset, ((const BoundPoint *)b)->offset);
}

static int by_time(const void *a, const void *b) {
  int order = compare(((const BoundPoint *)a)->ts, ((const BoundPoint *)b)->ts);
  return order ? order : by_offset(a, b);
}

static int by_scope(const void *a, const void *b) {
  int order = compare(((const BoundPoint *)a)->traits.scope, ((const BoundPoint *)b)->traits.scope);
  return order ? order : by_time(a, b);
}

static Use *use_of(const FlowScopes *scopes, const BoundPoint *point) {
  return BUFFER_ITEMS(Use, &scopes->uses) + point->traits.scope;
}

static bool is_guest(const BoundPoint *point) { return !point->traits.is_scope_final; }

// The usual case: all starts are in one scope, and no other point is known to belong elsewhere.
static bool take_only_scope(BoundPoint *points, size_t count) {
  const FlowTraits *known = NULL;
  for (const BoundPoint *point = points; point < points + count; point++) {
    if (point->traits.role != FLOW_START && is_guest(point)) continue;
    if (known && known->scope != point->traits.scope) return false;
    known = &point->traits;
  }
  ProcessId scope = known ? known->scope : GLOBAL_SCOPE;
  for (size_t i = 0; i < count; i++) points[i].traits.scope = scope;
  return true;
}

static bool keep_in_own_scopes(FlowScopes *scopes, BoundPoint *points, size_t count) {
  for (const BoundPoint *point = points; point < points + count; point++) {
    if (!buffer_zero_extend(&scopes->uses, (point->traits.scope + (size_t)1) * sizeof(Use))) {
      return false;
    }
    *use_of(scopes, point) = (Use){0};
  }
  for (const BoundPoint *point = points; point < points + count; point++) {
    use_of(scopes, point)->has_start |= point->traits.role == FLOW_START;
  }
  for (BoundPoint *point = points; point < points + count; point++) {
    Use *use = use_of(scopes, point);
    point->traits.is_scope_final |= use->has_start;
    use->has_end |= point->traits.role == FLOW_END && !is_guest(point);
  }
  return true;
}

static bool starts_unended(const FlowScopes *scopes, const BoundPoint *point) {
  return point->traits.role == FLOW_START && !use_of(scopes, point)->has_end;
}

// Also fills `unended`.
static GuestCount number_guests(FlowScopes *scopes, const BoundPoint *points, size_t count) {
  GuestCount guests = {0};
  scopes->unended.size = 0;
  for (const BoundPoint *point = points; point < points + count; point++) {
    Use *use = use_of(scopes, point);
    if (is_guest(point)) {
      guests.points++;
      if (!use->guest_number) use->guest_number = ++guests.processes;
    } else if (starts_unended(scopes, point) && !use->is_listed) {
      use->is_listed = true;
      BUFFER_PUSH(&scopes->unended, point->traits.scope);
    }
  }
  return guests;
}

// Gives the nth unended scope to the guests of the nth process or, without `by_process`, to the nth
// guest.
static void match_in_order(const FlowScopes *scopes, BoundPoint *points, size_t count,
                           bool by_process) {
  size_t seen = 0;
  for (BoundPoint *point = points; point < points + count; point++) {
    if (!is_guest(point)) continue;
    size_t index = by_process ? use_of(scopes, point)->guest_number - 1 : seen++;
    point->traits.scope = BUFFER_ITEMS(ProcessId, &scopes->unended)[index];
  }
}

// Gives each guest the last unended start before it: in the file for a launch, and else in time.
static void match_with_latest(const FlowScopes *scopes, BoundPoint *points, size_t count) {
  ProcessId latest = *BUFFER_ITEMS(ProcessId, &scopes->unended);
  if (!points->traits.is_launch) qsort(points, count, sizeof *points, by_time);
  for (BoundPoint *point = points; point < points + count; point++) {
    if (is_guest(point)) {
      point->traits.scope = latest;
    } else if (starts_unended(scopes, point)) {
      latest = point->traits.scope;
    }
  }
}

bool flow_scopes_resolve(FlowScopes *scopes, BoundPoint *points, size_t count, Error *error) {
  scopes->has_guessed = false;
  if (take_only_scope(points, count)) return true;
  if (!keep_in_own_scopes(scopes, points, count)) return FAIL_MEMORY(error);
  qsort(points, count, sizeof *points, by_offset);
  GuestCount guests = number_guests(scopes, points, count);
  if (!buffer_check(&scopes->unended, error)) return false;
  size_t unended = BUFFER_COUNT(ProcessId, &scopes->unended);
  if (unended == guests.processes || unended == guests.points) {
    match_in_order(scopes, points, count, unended == guests.processes);
  } else if (unended) {
    match_with_latest(scopes, points, count);
  }
  scopes->has_guessed = guests.points && unended > 1;
  qsort(points, count, sizeof *points, by_scope);
  return true;
}

void flow_scopes_free(FlowScopes *scopes) { BUFFERS_FREE(&scopes->uses, &scopes->unended); }
