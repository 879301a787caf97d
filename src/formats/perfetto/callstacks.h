// The file's callstacks. They are kept apart from the trace's stacks until the end, because
// Perfetto's symbolizer appends the names of addresses to a finished file. A PerfettoCallstacks
// starts zeroed except for `file`, and its owner calls perfetto_callstacks_free.
#ifndef TRACED_FORMATS_PERFETTO_CALLSTACKS_H
#define TRACED_FORMATS_PERFETTO_CALLSTACKS_H

#include "base/json_writer.h"
#include "formats/perfetto/sequences.h"

typedef uint32_t CallstackId;  // 0 is the empty one

typedef struct {
  PerfettoFile *file;
  Interner texts;
  Interner mappings;
  Interner frames;
  PairTable callstacks;  // pairs of caller and frame

  Interner symbol_keys;  // module and address
  Buffer symbols;        // uint32_t, by key: its AddressSymbols message in `texts`

  Buffer stacks;  // by CallstackId: what it has become in the trace
  Buffer path;
  Buffer lines;
  Buffer text;
} PerfettoCallstacks;

// Reads a field that holds the iid of a Callstack, or an InlineCallstack.
CallstackId perfetto_callstack_in(PerfettoCallstacks *callstacks, const Sequence *sequence,
                                  const ProtobufField *field);

// Writes an array of the frames' names, the outermost first.
void perfetto_write_callstack(PerfettoCallstacks *callstacks, CallstackId id, JsonWriter *json,
                              const char *key);

void perfetto_read_module_symbols(PerfettoCallstacks *callstacks, Text message);

// Adds a callstack to the trace, with the best names known. Call it after the last packet.
StackId perfetto_stack(PerfettoCallstacks *callstacks, CallstackId id);

void perfetto_callstacks_free(PerfettoCallstacks *callstacks);

#endif
