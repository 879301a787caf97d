// What the catalog knows of one trace. A zeroed Entry is empty; its owner calls entry_clear.
#ifndef TRACED_STORE_ENTRY_H
#define TRACED_STORE_ENTRY_H

#include <jansson.h>

#include "base/files.h"

enum { TRACE_ID_LENGTH = 10 };

typedef struct {
  char text[TRACE_ID_LENGTH + 1];
} TraceId;

typedef enum { STATE_QUEUED, STATE_IMPORTING, STATE_READY, STATE_FAILED } TraceState;

typedef struct {
  int64_t serial;
  TraceId id;
  char name[512];  // valid UTF-8
  int64_t created_ms;
  bool listed;            // else it is cache
  Path path;              // both empty unless imported from a regular file by path
  char fingerprint[160];  // changes when that file does
  TraceState state;
  double progress;
  Error failure;
  json_t *summary;  // once ready
} Entry;

bool trace_id_generate(TraceId *id, Error *error);

// False if `text` cannot be an id.
bool trace_id_parse(Text text, TraceId *id);

const char *trace_state_name(TraceState state);

// Shortens the name if need be.
void entry_set_name(Entry *entry, Text name);

// Reads the summary out of the finished trace.
bool entry_summarize(Entry *entry, const char *trace_path, Error *error);

// The entry as the HTTP API shows it. The caller owns it; NULL if memory ran out.
json_t *entry_to_json(const Entry *entry);

// The small file beside a trace, with what the trace's own file does not say.
bool entry_write_label(const Entry *entry, const char *path, Error *error);
bool entry_read_label(Entry *entry, const char *path, Error *error);

void entry_clear(Entry *entry);

#endif
