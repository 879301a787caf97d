// Lists the source text that a trace holds: the rows of _source_files, and VizTracer's `file_info`
// where that is stored as metadata.
#ifndef TRACED_ANALYSIS_SOURCE_EMBEDDED_H
#define TRACED_ANALYSIS_SOURCE_EMBEDDED_H

#include "analysis/scope.h"

// Both texts are valid during the call.
typedef bool (*EmbeddedVisitor)(void *context, Text path, Text text, Error *error);

// Visits the files of the scope's sources whose base name is among `names`.
bool embedded_visit(const Scope *scope, const Interner *names, EmbeddedVisitor visit, void *context,
                    Error *error);

#endif
