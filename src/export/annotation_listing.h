// Writes an annotation as people read it: each function's text, with its figures in the margin.
#ifndef TRACED_EXPORT_ANNOTATION_LISTING_H
#define TRACED_EXPORT_ANNOTATION_LISTING_H

#include "analysis/source/annotation.h"

// With a `terminal_width` of 0, figures are exact and lines are whole. The caller checks `out`.
void annotation_listing(const Annotation *annotation, size_t terminal_width, Buffer *out);

// Both append a sentence about what a reader could mistake or miss, unless there is nothing to say.
// It may quote the trace, and is not escaped.
void annotation_file_note(const Annotation *annotation, uint32_t file, Buffer *out);
void annotation_function_note(const AnnotatedFunction *function, Buffer *out);

#endif
