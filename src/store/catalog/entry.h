// An Entry is one trace's row of the catalog. A zeroed Entry is empty. It owns its summary, so its
// owner calls entry_clear, and hands it on with entry_move instead of copying it.
#ifndef TRACED_STORE_CATALOG_ENTRY_H
#define TRACED_STORE_CATALOG_ENTRY_H

#include "base/date.h"
#include "base/digest.h"
#include "base/files.h"
#include "store/catalog/rank_info.h"
#include "store/catalog/tags.h"

enum { TRACE_ID_LENGTH = 10, NAME_CAPACITY = 512 };

typedef struct {
  char text[TRACE_ID_LENGTH + 1];
} TraceId;

// What the entry of a run has in place of a path.
#define RUN_PATH "run"

typedef enum { STATE_QUEUED, STATE_IMPORTING, STATE_READY, STATE_FAILED } TraceState;

typedef struct {
  int64_t serial;  // the order of submission
  TraceId id;
  char name[NAME_CAPACITY];  // valid UTF-8
  Tags tags;
  int64_t created_ms;
  int64_t recorded_ms;     // until the trace is ready, the time that its file states is not known
  bool recorded_is_given;  // by a user, so the file's own time does not replace it
  bool listed;             // false for a cache entry, which a command imported for its own use
  Path path;               // set only for a regular file imported by path, and for a cached merge
  char fingerprint[160];   // changes when the input or the readers' version does
  Digest sha256;           // of the upload, if there is one
  Digest checksum;         // of the trace file
  // The name that the trace was imported under, if its only source is named after it. The trace
  // file may hold another name, because identical uploads share one file.
  char source_name[NAME_CAPACITY];
  bool has_recipe;  // see catalog_set_recipe
  int64_t crashes;  // how often a daemon crashed during its import
  int64_t kills;    // how often a process was killed during its import
  // For runs and their files; see runs.h.
  bool needs_grouping;  // a watched file that has not been examined yet
  TraceId run_id;       // of the run that this file is in, or empty
  RankInfo rank_info;   // a run has only the world size and the steps
  int64_t rank_count;   // of a run
  int64_t run_version;  // rises when a run's files change; `fingerprint` has the one last merged
  TraceState state;
  double progress;
  Error failure;
  // A JSON object with the format, time range, counts, metrics and warnings, padded for
  // input/json/small_json.h. It is empty until the trace is ready.
  Buffer summary;
} Entry;

static inline bool entry_is_run(const Entry *entry) { return !strcmp(entry->path.text, RUN_PATH); }

// Whether it is a watched file with the profile of a rank. It may be in no run.
static inline bool entry_is_rank(const Entry *entry) { return entry->rank_info.directory_key; }

// Whether it is a run that has not been merged since its files last changed.
bool entry_is_outdated(const Entry *entry);

bool trace_id_generate(TraceId *id, Error *error);

// False if `text` cannot be an id.
bool trace_id_parse(Text text, TraceId *id);

const char *trace_state_name(TraceState state);

// Fails with ERROR_USAGE if a name that a user gave is empty or all white space, since nobody could
// see or click it. NULL, for no name, passes.
bool entry_check_name(const char *name, Error *error);

// Replaces invalid UTF-8, and cuts a long name after a whole character.
void entry_set_name(Entry *entry, Text name);

// Sets `summary` and `source_name` from the finished trace file.
bool entry_summarize(Entry *entry, const char *trace_path, Error *error);

// Like small_json_parse, for a stored summary or sidecar. It accepts any object in strict JSON,
// because a name from a trace, such as a metric's, may hold \u0000.
Text entry_parse_json(Text padded);

// Copies a stored summary. Text that is not a JSON object leaves the summary empty.
bool entry_set_summary(Entry *entry, Text json, Error *error);

// When the trace was submitted and when it was recorded, in ISO 8601 and UTC.
DateText entry_created(const Entry *entry);
DateText entry_recorded(const Entry *entry);

// Adds the entry's members to an open object, as the HTTP API shows them. store_describe adds the
// members that depend on the store's files.
void entry_put_members(const Entry *entry, JsonWriter *json);

// Clears `to`, hands it all that `from` owns, and leaves `from` empty.
void entry_move(Entry *to, Entry *from);

void entry_clear(Entry *entry);

#endif
