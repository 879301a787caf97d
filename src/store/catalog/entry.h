// What the catalog knows of one trace. A zeroed Entry is empty; its owner calls entry_clear.
#ifndef TRACED_STORE_CATALOG_ENTRY_H
#define TRACED_STORE_CATALOG_ENTRY_H

#include "base/digest.h"
#include "base/files.h"
#include "store/catalog/tags.h"

enum { TRACE_ID_LENGTH = 10, NAME_CAPACITY = 512 };

typedef struct {
  char text[TRACE_ID_LENGTH + 1];
} TraceId;

typedef enum { STATE_QUEUED, STATE_IMPORTING, STATE_READY, STATE_FAILED } TraceState;

typedef struct {
  int64_t serial;
  TraceId id;
  char name[NAME_CAPACITY];  // valid UTF-8
  Tags tags;
  int64_t created_ms;
  bool listed;            // else it is cache
  Path path;              // empty unless imported from a regular file by path, or a cached merge
  char fingerprint[160];  // changes when that file or the readers do
  Digest sha256;          // of an upload
  Digest checksum;        // of the trace's file
  // The name that it was imported under, if its one source is called after that. The file may say
  // another, since identical uploads share it.
  char source_name[NAME_CAPACITY];
  bool has_recipe;  // see sql/catalog-2.sql
  TraceState state;
  double progress;
  Error failure;
  // A JSON object with the format, time range, counts, metrics and warnings, padded for
  // store/small_json.h. It is empty until the trace is ready.
  Buffer summary;
} Entry;

typedef struct {
  char text[32];
} EntryDate;

bool trace_id_generate(TraceId *id, Error *error);

// False if `text` cannot be an id.
bool trace_id_parse(Text text, TraceId *id);

const char *trace_state_name(TraceState state);

// Shortens the name if need be.
void entry_set_name(Entry *entry, Text name);

// Reads the summary and the source's name out of the finished trace.
bool entry_summarize(Entry *entry, const char *trace_path, Error *error);

// Copies a stored summary. Text that is not a JSON object leaves the summary empty.
bool entry_set_summary(Entry *entry, Text json, Error *error);

// When the trace was submitted, in ISO 8601 and UTC.
EntryDate entry_created(const Entry *entry);

// Adds the entry's members to an open object, as the HTTP API shows them. store_describe adds the
// members that depend on the store's files.
void entry_put_members(const Entry *entry, JsonWriter *json);

// Clears `to`, hands it all that `from` owns, and leaves `from` empty.
void entry_move(Entry *to, Entry *from);

void entry_clear(Entry *entry);

#endif
