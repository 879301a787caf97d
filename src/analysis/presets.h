// Presets are named sets of options, in files NAME.conf: the user's, else the site's, else those of
// presets/, which are compiled in. docs/analysis.md has the places and the format.
#ifndef TRACED_ANALYSIS_PRESETS_H
#define TRACED_ANALYSIS_PRESETS_H

#include "base/interner.h"

// Calls `visit` with each option of a preset. An option without a value has NO_TEXT.
bool preset_visit(Text name, bool (*visit)(void *context, Text option, Text value, Error *error),
                  void *context, Error *error);

// Adds every preset's name to the caller's set.
bool presets_list(Interner *names, Error *error);

// Appends the comment that a preset starts with.
bool preset_describe(Text name, Buffer *out, Error *error);

#endif
