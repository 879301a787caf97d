// Parses V8's nodes into a tree, however deep they nest.
// A V8NodeParser starts zeroed but for `tree`, which it borrows. Its owner calls v8_nodes_free.
#ifndef TRACED_FORMATS_V8_NODES_H
#define TRACED_FORMATS_V8_NODES_H

#include "formats/v8/tree.h"

typedef struct {
  V8Tree *tree;
  Buffer open;           // the nodes being read, innermost last
  Interner texts;        // their names and URLs
  Interner call_frames;  // as the file has them
  Buffer places;         // what each of those says
  Buffer scratch;
} V8NodeParser;

// Reads the node that `json` is at, with any that are nested in its "children".
void v8_read_node(V8NodeParser *parser, JsonReader *json, V8ProfileId profile);

void v8_nodes_free(V8NodeParser *parser);

#endif
