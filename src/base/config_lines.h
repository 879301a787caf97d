// Reads a small configuration file line by line.
#ifndef TRACED_BASE_CONFIG_LINES_H
#define TRACED_BASE_CONFIG_LINES_H

#include "base/buffer.h"

// `line` is trimmed of white space, and the visitor may modify it.
typedef bool (*ConfigLineVisitor)(void *context, char *line, Error *error);

// Visits each line that is neither empty nor a # comment. The lines point into `text`, which the
// caller passes empty and later frees. An error message names the file and the line.
bool config_visit_lines(const char *path, Buffer *text, ConfigLineVisitor visit, void *context,
                        Error *error);

#endif
