// A Firefox profile that has been parsed and not yet understood. Gecko's rows have become columns,
// so from here on both formats and all their versions differ only in which columns are empty.
// firefox_read owns the one FirefoxProfile, and all else here borrows its spools.
#ifndef TRACED_FORMATS_FIREFOX_PROFILE_H
#define TRACED_FORMATS_FIREFOX_PROFILE_H

#include "base/interner.h"
#include "formats/firefox/columns.h"

// Samples, allocations, or a counter's changes.
typedef struct {
  Column time;
  Column time_deltas;  // in place of `time`
  Column stack;
  Column weight;
  Column weight_type;  // one cell
  Column cpu_delta;
  Column address;
  Column tid;
} FirefoxSamples;

typedef struct {
  Column name;
  Column time;  // before there were phases
  Column start_time;
  Column end_time;
  Column phase;
  Column category;
  Column payload;
} FirefoxMarkers;

typedef struct {
  Column name;
  Column start;  // addresses, in Gecko
  Column end;
} FirefoxLibraries;

// What stack indices lead to. Each thread has its own, unless the profile has shared ones.
typedef struct {
  struct {
    Column frame, prefix, prefix_offset;
  } stacks;
  struct {
    Column function, location, line, category, library;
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

// The whole file, or a profile that Gecko has nested in it.
typedef struct {
  int64_t start_time;  // or NO_TIME
  FirefoxName pid;     // of its first thread
  FirefoxLibraries libraries;
} FirefoxProcess;

typedef enum { CPU_UNKNOWN, CPU_NANOSECONDS, CPU_MICROSECONDS, CPU_CYCLES } FirefoxCpuUnit;

// What the outermost `meta` says.
typedef struct {
  bool is_present;
  bool is_processed;
  bool is_functiontrace;
  bool has_untimed_samples;  // their times are byte offsets
  int64_t interval;          // 0 if unknown
  FirefoxCpuUnit cpu_unit;
  Column categories;
} FirefoxMeta;

// The columns of a table grow side by side, so each takes one of as many spools.
enum { MAX_FIREFOX_COLUMNS = 10 };

typedef struct {
  FirefoxMeta meta;
  FirefoxTables shared;
  Interner names;
  Interner string_fields;  // of marker payloads: the JSON of a type, then that of a key
  Buffer processes;        // FirefoxProcess, the whole file first
  Buffer counters;         // FirefoxCounter
  Spool threads;           // the bytes of each FirefoxThread
  Spool columns[MAX_FIREFOX_COLUMNS];
} FirefoxProfile;

static inline FirefoxProcess *firefox_process(const FirefoxProfile *profile, size_t index) {
  return BUFFER_ITEMS(FirefoxProcess, &profile->processes) + index;
}

#endif
