// Converts timestamps to the trace's clock. A snapshot reads several clocks at one moment, which
// links each of them to the others; a conversion follows the fewest links. A PerfettoClocks starts
// zeroed except for `file`, and its owner calls perfetto_clocks_free.
#ifndef TRACED_FORMATS_PERFETTO_CLOCKS_H
#define TRACED_FORMATS_PERFETTO_CLOCKS_H

#include "formats/perfetto/file.h"

// The numbers by which a file names the built-in clocks.
enum { PERFETTO_REALTIME = 1, PERFETTO_MONOTONIC = 3, PERFETTO_BOOTTIME = 6 };

typedef uint32_t ClockId;

typedef struct {
  int64_t ns;     // NO_TIME if it is missing or out of range
  ClockId clock;  // 0 for the trace's
} PerfettoTime;

typedef struct {
  PerfettoFile *file;
  Interner keys;
  Buffer clocks;
  Buffer links;
  Buffer queue;         // ClockId
  ClockId trace_clock;  // 0 until a snapshot tells
  bool is_trace_clock_fixed;
  size_t global_count;  // of the clocks in snapshots
  uint64_t search_count;
} PerfettoClocks;

// The clock that `sequence` calls `number`. 0 for the number 0, and on failure.
ClockId perfetto_clock(PerfettoClocks *clocks, uint32_t sequence, uint32_t number);

// Applies the clock's unit, and advances it if it is incremental. Call it once for each packet.
PerfettoTime perfetto_read_clock(PerfettoClocks *clocks, ClockId id, uint64_t timestamp);

void perfetto_add_snapshot(PerfettoClocks *clocks, uint32_t sequence, Text snapshot);

// Converts as far as the snapshots so far allow. True if `time` has reached the trace's clock.
bool perfetto_convert_time(PerfettoClocks *clocks, PerfettoTime *time);

// Settles the trace's clock, and states the source's clock base. Call it after the last packet.
void perfetto_clocks_finish(PerfettoClocks *clocks);

// After perfetto_clocks_finish: converts, or else warns and returns the time as it is. Returns
// NO_TIME, also with a warning, if the time has turned out to be meaningless. The file's `offset`
// must be that of the time's packet.
int64_t perfetto_final_time(PerfettoClocks *clocks, PerfettoTime time);

void perfetto_clocks_free(PerfettoClocks *clocks);

#endif
