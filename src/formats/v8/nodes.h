// Parses V8's nodes into a V8Tree. It does not recurse, so nodes may nest to any depth.
// Zero a V8NodeParser and set `tree`, which it borrows. The owner calls v8_nodes_free.
#ifndef TRACED_FORMATS_V8_NODES_H
#define TRACED_FORMATS_V8_NODES_H

#include "formats/v8/tree.h"

typedef struct {
  V8Tree *tree;
  Buffer open;           // the nodes being read, innermost last
  Interner texts;        // function names and URLs
  Interner call_frames;  // the raw JSON of each distinct "callFrame"
  Buffer parsed_frames;  // CallFrame: each of `call_frames`, parsed
  Buffer open_ticks;     // the "positionTicks" of the nodes being read
  Buffer ticks;          // int64_t, by the FrameId of a line: the sum of its ticks
  Buffer scratch;
} V8NodeParser;

// Reads the node that `json` is at, with any that are nested in its "children".
void v8_read_node(V8NodeParser *parser, JsonReader *json, V8ProfileId profile);

// Stores how often each line was sampled. V8 does not say which samples those were.
void v8_store_ticks(const V8NodeParser *parser);

void v8_nodes_free(V8NodeParser *parser);

#endif
