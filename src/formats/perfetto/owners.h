// The processes and threads that own tracks and samples, and their names. A file names them in
// several ways and many times. A PerfettoOwners starts zeroed except for `file`, and its owner
// calls perfetto_owners_free. Functions that return an id return 0 on failure and for an unusable
// message.
#ifndef TRACED_FORMATS_PERFETTO_OWNERS_H
#define TRACED_FORMATS_PERFETTO_OWNERS_H

#include "formats/perfetto/file.h"

// The fields of a ThreadDescriptor.
enum {
  THREAD_PID = 1,
  THREAD_TID = 2,
  THREAD_SORT_INDEX = 3,
  THREAD_NAME = 5,
  THREAD_REFERENCE_TIME = 6,
  THREAD_REFERENCE_THREAD_TIME = 7,
  THREAD_REFERENCE_INSTRUCTIONS = 8,
};

// A name replaces one from a source before its own in this list, or an older one from the same.
typedef enum {
  NAME_FROM_COMMAND,
  NAME_FROM_SYSTEM,
  NAME_FROM_TYPE,
  NAME_FROM_PROGRAM,
  NAME_WITH_TYPE,  // until a process of Chrome knows its type, its name is its command line
} NameSource;

typedef struct {
  PerfettoFile *file;
  int64_t now;  // the time of the last packet that had one; the owner sets it
  Buffer process_states;
  Buffer thread_states;
  Interner track_keys;
  Buffer track_owners;  // ProcessId or ThreadId, by track key
  Buffer text;
} PerfettoOwners;

ThreadId perfetto_thread(PerfettoOwners *owners, int64_t pid, int64_t tid);

// These two ignore an empty name.
void perfetto_name_process(PerfettoOwners *owners, ProcessId process, Text name, NameSource source);
void perfetto_name_thread(PerfettoOwners *owners, ThreadId thread, Text name, NameSource source);

// These take a ProcessDescriptor or ThreadDescriptor, and Chrome's addition to it or NO_TEXT.
// `uuid` is that of the track that it describes, or 0. As in Perfetto, a process or thread has only
// one such track, so another uuid means that its pid or tid was reused.
ProcessId perfetto_describe_process(PerfettoOwners *owners, uint64_t uuid, Text descriptor,
                                    Text chrome);
ThreadId perfetto_describe_thread(PerfettoOwners *owners, uint64_t uuid, Text descriptor,
                                  Text chrome);

void perfetto_read_process_tree(PerfettoOwners *owners, Text tree);

void perfetto_owners_free(PerfettoOwners *owners);

#endif
