#include "formats/perfetto/clocks.h"

enum { SNAPSHOT_CLOCK = 1, SNAPSHOT_PRIMARY_CLOCK = 2 };
enum { CLOCK_NUMBER = 1, CLOCK_TIMESTAMP, CLOCK_IS_INCREMENTAL, CLOCK_UNIT, CLOCK_FIELD_COUNT };

// Each sequence has its own clocks with these numbers.
enum { FIRST_SEQUENCE_CLOCK = 64, LAST_SEQUENCE_CLOCK = 127 };

// These keep the search for a route short.
enum { MAX_CLOCKS_IN_SNAPSHOT = 24, MAX_GLOBAL_CLOCKS = 64 };

typedef uint32_t LinkId;

// From `ns` on, a link's target is ahead by `shift`.
typedef struct {
  int64_t ns;
  int64_t shift;
} Shift;

typedef struct {
  ClockId target;
  LinkId next;    // of the same source
  Buffer shifts;  // Shift, ascending
} Link;

typedef struct {
  bool is_of_sequence;
  bool is_in_snapshot;
  bool is_incremental;
  int64_t unit;
  int64_t now;         // of an incremental clock
  int64_t valid_from;  // an offset: the times of earlier packets were misread
  LinkId first_link;
  LinkId route;        // the first link towards the trace's clock, or 0
  size_t route_age;    // 1 + the number of links when `route` was found
  uint64_t search;     // the last that reached this clock
  LinkId reached_via;  // the first link on that search's way here
} Clock;

static Clock *clock_at(const PerfettoClocks *clocks, ClockId id) {
  return BUFFER_ITEMS(Clock, &clocks->clocks) + (id - 1);
}

static Link *link_at(const PerfettoClocks *clocks, LinkId id) {
  return BUFFER_ITEMS(Link, &clocks->links) + (id - 1);
}

ClockId perfetto_clock(PerfettoClocks *clocks, uint32_t sequence, uint32_t number) {
  if (!number) return 0;
  bool is_of_sequence = number >= FIRST_SEQUENCE_CLOCK && number <= LAST_SEQUENCE_CLOCK;
  const uint32_t key[] = {is_of_sequence ? sequence : 0, number};
  ClockId id =
      perfetto_find_item(clocks->file, &clocks->keys, KEY_OF(key), &clocks->clocks, sizeof(Clock));
  if (id) clock_at(clocks, id)->is_of_sequence = is_of_sequence;
  return id;
}

PerfettoTime perfetto_read_clock(PerfettoClocks *clocks, ClockId id, uint64_t timestamp) {
  PerfettoTime time = {(int64_t)timestamp, id};
  Clock *clock = id ? clock_at(clocks, id) : NULL;
  if (clock && clock->is_in_snapshot) {
    if (__builtin_mul_overflow(time.ns, clock->unit, &time.ns) ||
        (clock->is_incremental && __builtin_add_overflow(time.ns, clock->now, &time.ns))) {
      return (PerfettoTime){.ns = NO_TIME};
    }
    clock->now = time.ns;
  }
  return time.ns < 0 ? (PerfettoTime){.ns = NO_TIME} : time;
}

static Link *find_link(PerfettoClocks *clocks, ClockId source, ClockId target) {
  Clock *clock = clock_at(clocks, source);
  for (LinkId id = clock->first_link; id; id = link_at(clocks, id)->next) {
    if (link_at(clocks, id)->target == target) return link_at(clocks, id);
  }
  Link link = {target, .next = clock->first_link};
  if (!BUFFER_PUSH(&clocks->links, link)) return NULL;
  clock->first_link = (LinkId)BUFFER_COUNT(Link, &clocks->links);
  return BUFFER_LAST(Link, &clocks->links);
}

// A clock that was set back replaces what was known of the times that it repeats.
static bool link_clocks(PerfettoClocks *clocks, PerfettoTime source, PerfettoTime target) {
  Link *link = find_link(clocks, source.clock, target.clock);
  if (!link) return false;
  Shift added = {source.ns, target.ns - source.ns};
  const Shift *last;
  while ((last = BUFFER_LAST(Shift, &link->shifts)) && last->ns >= added.ns) {
    link->shifts.size -= sizeof added;
  }
  return (last && last->shift == added.shift) || BUFFER_PUSH(&link->shifts, added);
}

// Returns the clock's reading, whose `clock` is 0 if it is unusable.
static PerfettoTime set_clock(PerfettoClocks *clocks, uint32_t sequence, Text message) {
  uint64_t fields[CLOCK_FIELD_COUNT];
  PerfettoTime time = {0};
  if (!protobuf_integers(message, fields, COUNT_OF(fields))) return time;
  uint64_t unit = fields[CLOCK_UNIT] ? fields[CLOCK_UNIT] : 1;
  ClockId id = perfetto_clock(clocks, sequence, (uint32_t)fields[CLOCK_NUMBER]);
  if (!id || __builtin_mul_overflow(fields[CLOCK_TIMESTAMP], unit, &time.ns)) return time;
  Clock *clock = clock_at(clocks, id);
  if (!clock->is_in_snapshot) {
    if (!clock->is_of_sequence && clocks->global_count++ >= MAX_GLOBAL_CLOCKS) return time;
    // The times that wait for this clock were taken for absolute nanoseconds.
    if (fields[CLOCK_IS_INCREMENTAL] || unit != 1) clock->valid_from = clocks->file->offset;
  }
  clock->is_in_snapshot = true;
  clock->is_incremental = fields[CLOCK_IS_INCREMENTAL];
  clock->unit = (int64_t)unit;
  clock->now = time.ns;
  time.clock = id;
  return time;
}

static void set_trace_clock(PerfettoClocks *clocks, uint32_t number) {
  ClockId id = perfetto_clock(clocks, 0, number);
  if (clocks->is_trace_clock_fixed || !id || clock_at(clocks, id)->is_of_sequence) return;
  clocks->trace_clock = id;
}

void perfetto_add_snapshot(PerfettoClocks *clocks, uint32_t sequence, Text snapshot) {
  PerfettoTime readings[MAX_CLOCKS_IN_SNAPSHOT];
  size_t count = 0;
  for (Text rest = snapshot, message; protobuf_next_bytes(&rest, SNAPSHOT_CLOCK, &message);) {
    if (count == COUNT_OF(readings) ||
        !(readings[count] = set_clock(clocks, sequence, message)).clock) {
      perfetto_warn(clocks->file, WARNING_BAD_RECORD);
      continue;
    }
    count++;
    if (!clocks->trace_clock && protobuf_integer(message, CLOCK_NUMBER) == PERFETTO_BOOTTIME)
      set_trace_clock(clocks, PERFETTO_BOOTTIME);
  }
  set_trace_clock(clocks, (uint32_t)protobuf_integer(snapshot, SNAPSHOT_PRIMARY_CLOCK));

  // No link leads from a global clock to a sequence's, of which there may be thousands.
  for (const PerfettoTime *source = readings; source < readings + count; source++) {
    for (const PerfettoTime *target = readings; target < readings + count; target++) {
      bool is_useful =
          source->clock != target->clock && (clock_at(clocks, source->clock)->is_of_sequence ||
                                             !clock_at(clocks, target->clock)->is_of_sequence);
      if (is_useful && !link_clocks(clocks, *source, *target))
        (void)FAIL_MEMORY(clocks->file->reading.error);
    }
  }
}

// A breadth-first search. Returns the first link of the way, or 0 if there is none.
static LinkId find_route(PerfettoClocks *clocks, ClockId start) {
  Buffer *queue = &clocks->queue;
  queue->size = 0;
  BUFFER_PUSH(queue, start);
  clock_at(clocks, start)->search = ++clocks->search_count;
  for (size_t i = 0; i < BUFFER_COUNT(ClockId, queue); i++) {
    const Clock *source = clock_at(clocks, BUFFER_ITEMS(ClockId, queue)[i]);
    for (LinkId id = source->first_link; id; id = link_at(clocks, id)->next) {
      const Link *link = link_at(clocks, id);
      Clock *target = clock_at(clocks, link->target);
      if (target->search == clocks->search_count || !link->shifts.size) continue;
      target->search = clocks->search_count;
      target->reached_via = i ? source->reached_via : id;
      if (link->target == clocks->trace_clock) return target->reached_via;
      BUFFER_PUSH(queue, link->target);
    }
  }
  buffer_check(queue, clocks->file->reading.error);
  return 0;
}

// The shift of the last snapshot up to `ns`, or else of the first.
static int64_t shift_at(const Link *link, int64_t ns) {
  const Shift *shifts = BUFFER_ITEMS(Shift, &link->shifts);
  size_t low = 0;
  size_t high = BUFFER_COUNT(Shift, &link->shifts);
  while (high - low > 1) {
    size_t middle = low + (high - low) / 2;
    *(shifts[middle].ns <= ns ? &low : &high) = middle;
  }
  return shifts[low].shift;
}

bool perfetto_convert_time(PerfettoClocks *clocks, PerfettoTime *time) {
  if (!time->clock) return true;
  if (!clocks->trace_clock) return false;
  clocks->is_trace_clock_fixed = true;
  size_t age = BUFFER_COUNT(Link, &clocks->links) + 1;
  while (time->clock != clocks->trace_clock) {
    Clock *clock = clock_at(clocks, time->clock);
    if (clock->route_age != age) clock->route = find_route(clocks, time->clock);
    clock->route_age = age;
    if (!clock->route) return false;
    const Link *link = link_at(clocks, clock->route);
    int64_t ns = saturating_add(time->ns, shift_at(link, time->ns));
    *time = (PerfettoTime){max_int64(ns, NO_TIME + 1), link->target};
  }
  time->clock = 0;
  return true;
}

// The Unix time of the trace's time 0, as of the first snapshot that has both.
static int64_t clock_base(PerfettoClocks *clocks) {
  ClockId realtime = perfetto_clock(clocks, 0, PERFETTO_REALTIME);
  if (!realtime) return NO_TIME;
  if (realtime == clocks->trace_clock) return 0;
  PerfettoTime epoch = {0, realtime};
  return perfetto_convert_time(clocks, &epoch) ? -epoch.ns : NO_TIME;
}

void perfetto_clocks_finish(PerfettoClocks *clocks) {
  for (ClockId id = 1; !clocks->trace_clock && id <= BUFFER_COUNT(Clock, &clocks->clocks); id++) {
    if (!clock_at(clocks, id)->is_of_sequence) clocks->trace_clock = id;
  }
  builder_source(clocks->file->reading.builder)->clock_base = clock_base(clocks);
}

int64_t perfetto_final_time(PerfettoClocks *clocks, PerfettoTime time) {
  if (time.clock && clocks->file->offset < clock_at(clocks, time.clock)->valid_from) {
    perfetto_warn(clocks->file, WARNING_LOST_STATE);
    return NO_TIME;
  }
  if (!perfetto_convert_time(clocks, &time)) perfetto_warn(clocks->file, WARNING_UNKNOWN_UNIT);
  return time.ns;
}

void perfetto_clocks_free(PerfettoClocks *clocks) {
  for (LinkId id = 1; id <= BUFFER_COUNT(Link, &clocks->links); id++) {
    buffer_free(&link_at(clocks, id)->shifts);
  }
  interner_free(&clocks->keys);
  BUFFERS_FREE(&clocks->clocks, &clocks->links, &clocks->queue);
}
