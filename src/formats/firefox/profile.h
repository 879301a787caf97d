// A Firefox profile that has been parsed but not yet interpreted. Gecko's rows have been converted
// to columns, so both formats and all their versions differ only in which columns are empty.
// firefox_read owns the FirefoxProfile. The other types here borrow its spools.
#ifndef TRACED_FORMATS_FIREFOX_PROFILE_H
#define TRACED_FORMATS_FIREFOX_PROFILE_H

#include "base/interner.h"
#include "formats/firefox/columns.h"

// Samples, allocations, or a counter's changes.
typedef struct {
  Column time;
  Column time_deltas;  // used if `time` is empty
  Column stack;
  Column weight;
  Column weight_type;  // one cell
  Column cpu_delta;
  Column address;
  Column tid;
} FirefoxSamples;

typedef struct {
  Column name;
  Column time;  // only in old versions, which have no phases
  Column start_time;
  Column end_time;
  Column phase;
  Column category;
  Column payload;
} FirefoxMarkers;

typedef struct {
  Column name;
  Column path;
  Column code_id;  // on Linux, the build id
  Column start;    // `start` and `end` are addresses, in Gecko only
  Column end;
} FirefoxLibraries;

// The tables that resolve a stack index. Each thread has its own, unless the profile shares them.
typedef struct {
  struct {
    Column frame, prefix, prefix_offset;
  } stacks;
  struct {
    Column function, location, line, category, library, address;
  } frames;
  struct {
    Column name, file, source, resource, line, column;
  } functions;
  struct {
    Column name, type, library;
  } resources;
  Column source_files;
  Column strings;
} FirefoxTables;

// An id in FirefoxProfile.names, or 0 for none.
typedef uint32_t FirefoxName;

typedef struct {
  int64_t offset;
  size_t process;  // its index in FirefoxProfile.processes
  FirefoxName name;
  FirefoxName process_name;
  FirefoxName pid;
  FirefoxName tid;
  int64_t shutdown_time;  // or NO_TIME
  FirefoxSamples samples;
  FirefoxSamples js_allocations;
  FirefoxSamples native_allocations;
  FirefoxMarkers markers;
  FirefoxTables tables;
  FirefoxLibraries libraries;  // in old versions
} FirefoxThread;

typedef struct {
  int64_t offset;
  size_t process;
  FirefoxName name;
  FirefoxName pid;
  size_t group;  // old versions let a counter have several series
  FirefoxSamples samples;
} FirefoxCounter;

// The outermost profile, or the profile of a child process that Gecko has nested in it.
typedef struct {
  int64_t start_time;  // or NO_TIME
  FirefoxName pid;     // of its first thread
  FirefoxLibraries libraries;
} FirefoxProcess;

typedef enum { CPU_UNKNOWN, CPU_NANOSECONDS, CPU_MICROSECONDS, CPU_CYCLES } FirefoxCpuUnit;

// The contents of the outermost profile's `meta`.
typedef struct {
  bool is_present;
  bool is_processed;
  bool is_functiontrace;
  bool is_vernier;
  bool has_untimed_samples;  // the samples' "times" are byte offsets
  int64_t interval;          // 0 if unknown
  FirefoxCpuUnit cpu_unit;
  Column categories;
} FirefoxMeta;

// The columns of one table are written at the same time, so each needs a spool of its own.
enum { MAX_FIREFOX_COLUMNS = 10 };

typedef struct {
  FirefoxMeta meta;
  FirefoxTables shared;
  Interner names;
  Interner string_fields;  // payload fields that are string indices: type + key, as JSON
  Buffer processes;        // FirefoxProcess, the outermost first
  Buffer counters;         // FirefoxCounter
  Spool threads;           // the bytes of each FirefoxThread
  Spool columns[MAX_FIREFOX_COLUMNS];
} FirefoxProfile;

static inline FirefoxProcess *firefox_process(const FirefoxProfile *profile, size_t index) {
  return BUFFER_ITEMS(FirefoxProcess, &profile->processes) + index;
}

// Returns a cursor for firefox_next_thread, which the caller frees.
static inline SpoolCursor firefox_read_threads(const FirefoxProfile *profile) {
  return spool_read(&profile->threads, (SpoolPart){0, spool_position(&profile->threads)});
}

static inline bool firefox_next_thread(SpoolCursor *threads, FirefoxThread *thread) {
  Text bytes = spool_get_text(threads);
  if (bytes.data) memcpy(thread, bytes.data, sizeof *thread);
  return bytes.data;
}

#endif
