#include "formats/firefox/replay.h"

#include "formats/firefox/events.h"
#include "formats/firefox/vernier.h"

typedef struct {
  const Reading *reading;
  const FirefoxProfile *profile;
  FirefoxStacks stacks;
  Buffer thread_ids;  // ThreadId, in the file's order
  Buffer text;
  Buffer js_heap;
  Buffer native_heap;
  int64_t vernier_interval;
} Replay;

// A pid or tid is usually a number, which later versions put in quotes, but it can be any text.
static Value parse_id(const Replay *replay, FirefoxName name) {
  Text text = interner_key(&replay->profile->names, name);
  int64_t number;
  return text.data && text_to_int64(text, &number) ? integer_value(number) : text_value(text);
}

static ProcessId find_process(Replay *replay, size_t process, FirefoxName name) {
  Value pid = parse_id(replay, name ? name : firefox_process(replay->profile, process)->pid);
  if (pid.type == VALUE_NULL && process) {
    replay->text.size = 0;
    buffer_printf(&replay->text, "#%zu", process + 1);
    pid = text_value(buffer_text(&replay->text));
  }
  return topology_process(builder_topology(replay->reading->builder), pid, replay->reading->error);
}

// Each entry of `threads` becomes a separate thread. If its tid is already taken, as when tids are
// missing or reused, the entry's position in the file is appended: "18693#2".
static ThreadId make_thread(Replay *replay, ProcessId process, FirefoxName tid) {
  Topology *topology = builder_topology(replay->reading->builder);
  Error *error = replay->reading->error;
  size_t thread_count = BUFFER_COUNT(ProcessOrThread, &topology->threads);
  ThreadId id = topology_thread(topology, process, parse_id(replay, tid), error);
  replay->text.size = 0;
  buffer_add(&replay->text, interner_key(&replay->profile->names, tid));
  while (id && id <= thread_count && buffer_check(&replay->text, error)) {
    buffer_printf(&replay->text, "#%zu", thread_count + 1);
    id = topology_thread(topology, process, text_value(buffer_text(&replay->text)), error);
  }
  return id;
}

static void set_name(const Replay *replay, ProcessOrThread *target, FirefoxName name) {
  if (!name) return;
  target->name =
      dictionary_string(builder_dictionary(replay->reading->builder),
                        interner_key(&replay->profile->names, name), replay->reading->error);
}

// Creates all threads before any events, because one thread's table may hold the allocations of
// others.
static bool make_threads(Replay *replay) {
  Topology *topology = builder_topology(replay->reading->builder);
  SpoolCursor threads = firefox_read_threads(replay->profile);
  for (FirefoxThread thread; firefox_next_thread(&threads, &thread);) {
    ProcessId process = find_process(replay, thread.process, thread.pid);
    ThreadId id = make_thread(replay, process, thread.tid);
    if (!id) break;
    set_name(replay, topology_process_at(topology, process), thread.process_name);
    set_name(replay, topology_thread_at(topology, id), thread.name);
    BUFFER_PUSH(&replay->thread_ids, id);
  }
  spool_cursor_free(&threads);
  return buffer_check(&replay->thread_ids, replay->reading->error);
}

// Finds the offset from a process's clock to the outermost profile's. Returns false, with a shift
// of 0, if the file lacks a start time that is needed.
static bool find_clock_shift(const Replay *replay, size_t process, int64_t *shift) {
  int64_t own = firefox_process(replay->profile, process)->start_time;
  int64_t outermost = firefox_process(replay->profile, 0)->start_time;
  bool is_known = own != NO_TIME && outermost != NO_TIME;
  *shift = is_known ? saturating_subtract(own, outermost) : 0;
  return is_known || !process;
}

static int64_t clock_shift(const Replay *replay, size_t process, int64_t offset) {
  int64_t shift;
  if (!find_clock_shift(replay, process, &shift)) {
    warnings_add(replay->reading->warnings, WARNING_UNKNOWN_UNIT, offset);
  }
  return shift;
}

// Threads are replayed in the order of their ids, so it is enough to check each thread on its own.
static bool all_samples_are_sorted(const Replay *replay) {
  SpoolCursor threads = firefox_read_threads(replay->profile);
  bool are_sorted = true;
  for (FirefoxThread thread; are_sorted && firefox_next_thread(&threads, &thread);) {
    int64_t shift;
    find_clock_shift(replay, thread.process, &shift);
    are_sorted = !firefox_markers_have_causes(&thread.markers) &&
                 firefox_samples_are_sorted(&thread.samples, shift);
  }
  spool_cursor_free(&threads);
  return are_sorted;
}

// Frees are matched to allocations by heap and address. Different processes can use the same
// address, so with several processes the heap's name includes the pid.
static Text name_heap(const Replay *replay, const char *kind, ThreadId thread, Buffer *name) {
  const Topology *topology = builder_topology(replay->reading->builder);
  name->size = 0;
  buffer_add(name, text_of(kind));
  if (BUFFER_COUNT(ProcessOrThread, &topology->processes) > 1) {
    const ProcessOrThread *process =
        topology_process_at(topology, topology_thread_at(topology, thread)->process);
    buffer_add_char(name, ' ');
    if (process->text) {
      buffer_add(name, dictionary_value(topology->dictionary, process->text).text);
    } else {
      buffer_add_int(name, process->number);
    }
  }
  buffer_check(name, replay->reading->error);
  return buffer_text(name);
}

static void add_samples_and_allocations(const Replay *replay, const FirefoxContext *context) {
  const FirefoxMeta *meta = &replay->profile->meta;
  if (meta->is_vernier) {
    vernier_add_thread(context, replay->vernier_interval);
    return;
  }
  (meta->is_functiontrace ? firefox_add_calls : firefox_add_samples)(context);
  firefox_add_allocations(context);
}

static void add_threads(Replay *replay) {
  const FirefoxMeta *meta = &replay->profile->meta;
  if (meta->is_vernier) {
    replay->vernier_interval = vernier_find_interval(replay->reading, replay->profile);
  } else if (!meta->is_functiontrace && all_samples_are_sorted(replay)) {
    builder_expect_sorted_samples(replay->reading->builder);
  }
  SpoolCursor threads = firefox_read_threads(replay->profile);
  const ThreadId *id = BUFFER_ITEMS(ThreadId, &replay->thread_ids);
  int64_t marker_offset = 0;
  for (FirefoxThread thread; firefox_next_thread(&threads, &thread); id++) {
    firefox_stacks_load(&replay->stacks, &thread);
    FirefoxContext context = {replay->reading,
                              replay->profile,
                              &replay->stacks,
                              &thread,
                              *id,
                              clock_shift(replay, thread.process, thread.offset),
                              name_heap(replay, "js", *id, &replay->js_heap),
                              name_heap(replay, "native", *id, &replay->native_heap)};
    add_samples_and_allocations(replay, &context);
    marker_offset = firefox_add_markers(&context, max_int64(marker_offset, thread.offset));
  }
  spool_cursor_free(&threads);
}

static TrackId counter_track(Replay *replay, const FirefoxCounter *counter) {
  Topology *topology = builder_topology(replay->reading->builder);
  Error *error = replay->reading->error;
  ProcessId process = find_process(replay, counter->process, counter->pid);
  replay->text.size = 0;
  buffer_add(&replay->text, interner_key(&replay->profile->names, counter->name));
  if (counter->group) buffer_printf(&replay->text, " #%zu", counter->group + 1);
  StringId name = dictionary_string(topology->dictionary, buffer_text(&replay->text), error);
  return topology_track(topology, TRACK_COUNTER, process, name, error);
}

// The file records a counter's changes, but a track stores absolute values, so this accumulates.
static void add_counter(Replay *replay, const FirefoxCounter *counter) {
  const Reading *reading = replay->reading;
  TrackId track = counter_track(replay, counter);
  FirefoxTimes times =
      firefox_times(&counter->samples, clock_shift(replay, counter->process, counter->offset));
  ColumnCursor changes = column_read(&counter->samples.weight);
  if (times.cells.left != changes.left) {
    warnings_add(reading->warnings, WARNING_UNEQUAL_COLUMNS, counter->offset);
  }
  Value level = integer_value(0);
  while (times.cells.left && changes.left &&
         builder_check_cancel(reading->builder, reading->error)) {
    int64_t ts = firefox_next_time(&times);
    Value change = cell_number(column_next(&changes));
    level = number_add(level, change);
    if (ts == NO_TIME || change.type == VALUE_NULL) {
      warnings_add(reading->warnings, WARNING_BAD_COUNTER, counter->offset);
    } else {
      builder_counter(reading->builder, track, ts, level, reading->error);
    }
  }
  COLUMN_CURSORS_FREE(&times.cells, &changes);
}

bool firefox_replay(const Reading *reading, const FirefoxProfile *profile) {
  Replay replay = {reading, profile, .stacks = {.reading = reading, .profile = profile}};
  if (make_threads(&replay)) add_threads(&replay);
  for (size_t i = 0; i < BUFFER_COUNT(FirefoxCounter, &profile->counters); i++) {
    add_counter(&replay, BUFFER_ITEMS(FirefoxCounter, &profile->counters) + i);
  }
  buffer_check(&replay.text, reading->error);
  firefox_stacks_free(&replay.stacks);
  BUFFERS_FREE(&replay.thread_ids, &replay.text, &replay.js_heap, &replay.native_heap);
  return !error_occurred(reading->error);
}
