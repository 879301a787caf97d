// Brings ClickHouse up to date with stored traces. It asks there what is missing, and keeps no
// state of its own, so it may be killed at any moment, and any number may run at once.
//
// Two servers have the same trace if it has the same id, or had the same contents, name, tags and
// time of recording when each first published it. Two traces of one store are never the same.
//
// The owner sets the first group of members, which are borrowed, zeroes the rest, and calls
// publisher_free.
#ifndef TRACED_FLEET_PUBLISHER_H
#define TRACED_FLEET_PUBLISHER_H

#include "fleet/uploader.h"
#include "import/import.h"

typedef enum {
  PUBLICATION_UNCHANGED,
  PUBLICATION_RELABELLED,  // only its name, tags, time or run had changed
  PUBLICATION_UPLOADED,
  PUBLICATION_FAILED,
  PUBLICATION_KIND_COUNT
} PublicationKind;

typedef struct {
  TraceId id;
  uint64_t stamp;  // see publication_stamp
  PublicationKind kind;
} Publication;

typedef struct {
  Store *store;
  ClickHouse *server;
  ImportOptions options;  // for opening traces, and for cancelling
  bool sends_events;
  bool revives;  // publishes a trace again that has been deleted there
  // Called for each trace once the outcome holds. A failure has been logged by then.
  void (*report)(void *context, const Publication *publication);
  void *context;

  Uploader uploader;
  Interner taken_keys;  // by other traces of this store
  // What waits for the uploader.
  Buffer records;
  Buffer publications;
  double next_commit;
  bool is_rechecking;  // the files of runs, so one that is unchanged is not reported again
} Publisher;

// A trace that fails is only reported. This returns false if ClickHouse does. No id may be
// repeated.
bool publisher_publish(Publisher *publisher, const TraceId *ids, size_t count, Error *error);

// Changes whenever the entry has to be published again. It is never 0.
uint64_t publication_stamp(const Entry *entry);

// Appends the TraceId of each file of a run.
bool list_run_files(Store *store, TraceId run, Buffer *ids, Error *error);

void publisher_free(Publisher *publisher);

#endif
