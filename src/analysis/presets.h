// A preset is a named set of selection options in a file NAME.conf. The user's directory is
// searched first, then the site's, then the built-in presets/. docs/analysis.md has the directories
// and the format. Files are read on each call, and nothing is kept.
#ifndef TRACED_ANALYSIS_PRESETS_H
#define TRACED_ANALYSIS_PRESETS_H

#include "base/interner.h"

// Calls `visit` with each option of a preset. `value` is NO_TEXT for an option without one.
bool preset_visit(Text name, bool (*visit)(void *context, Text option, Text value, Error *error),
                  void *context, Error *error);

// Adds every preset's name to the caller's set.
bool presets_list(Interner *names, Error *error);

// Appends a preset's description, which is the comment on its first line.
bool preset_describe(Text name, Buffer *out, Error *error);

#endif
