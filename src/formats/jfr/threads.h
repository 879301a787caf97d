// The processes and threads of a recording, which last from one chunk to the next. JfrThreads
// starts zeroed, and its owner calls jfr_threads_free. Functions return 0 on failure.
#ifndef TRACED_FORMATS_JFR_THREADS_H
#define TRACED_FORMATS_JFR_THREADS_H

#include "formats/jfr/values.h"

typedef struct {
  ProcessId process;    // that wrote the current chunk, or 0 until that is needed
  Interner identities;  // the process, and the ids of the system and of Java
  Buffer by_identity;   // ThreadId
  Interner keys;        // the process and the key of a constant
  Buffer by_key;        // ThreadId: for a chunk that was cut before its constants
  Buffer scratch;
} JfrThreads;

// Takes the process of this chunk, and of later ones, from a jdk.JVMInformation event.
void jfr_set_process(JfrThreads *threads, const JfrDecoder *decoder, const JfrValue *information);

ProcessId jfr_process(JfrThreads *threads, const JfrDecoder *decoder);

// Null gives the process's thread without an id.
ThreadId jfr_thread(JfrThreads *threads, JfrDecoder *decoder, const JfrValue *thread);

void jfr_threads_free(JfrThreads *threads);

#endif
