// Formats the result of annotation_build, in the caller's buffer. A table is a listing for people,
// and the other formats have a row for each line.
#ifndef TRACED_EXPORT_ANNOTATION_ROWS_H
#define TRACED_EXPORT_ANNOTATION_ROWS_H

#include "analysis/source/annotation.h"
#include "export/rows.h"

typedef struct {
  RowFormat format;
  size_t terminal_width;  // if not 0, a listing has rounded figures, and long lines are cut
  bool has_whole_files;   // JSON also gets every line of each file
} AnnotationOutput;

bool annotation_write(const Annotation *annotation, const AnnotationOutput *output, Buffer *out,
                      Error *error);

#endif
