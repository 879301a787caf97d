// The files of sql/ and www/, compiled into the program by scripts/embed.
#ifndef TRACED_BASE_ASSETS_H
#define TRACED_BASE_ASSETS_H

#include "base/text.h"

// The file at a path such as "sql/trace.sql", followed by a NUL, or NO_TEXT. Never freed.
Text asset_find(const char *path);

// Every path, then NULL.
extern const char *const ASSET_PATHS[];

#endif
