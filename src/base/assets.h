// The files of sql/, www/ and presets/, and docs/openapi.json, which scripts/embed compiles into
// the program.
#ifndef TRACED_BASE_ASSETS_H
#define TRACED_BASE_ASSETS_H

#include "base/text.h"

// Returns the contents of the file at a path such as "sql/tables.sql", or NO_TEXT if there is none.
// The contents are static, and followed by a NUL.
Text asset_find(const char *path);

// The paths of all embedded files, ending with NULL.
extern const char *const ASSET_PATHS[];

#endif
