// Decides whether lines have one count or two. difffolded.pl writes `stack before after`, but a
// frame's name may end in a number too, as in `pool;worker 1 30`.
#ifndef TRACED_FORMATS_FOLDED_COLUMNS_H
#define TRACED_FORMATS_FOLDED_COLUMNS_H

#include "base/error.h"
#include "base/text.h"

typedef struct {
  bool is_difference;
  bool is_guess;     // the other reading fits too
  bool is_explicit;  // a line has two counts and no stack, so no name can explain it
} FoldedColumns;

// `lines` are the first lines of a file. A failure is stored in `error`.
FoldedColumns folded_columns(Text lines, Error *error);

#endif
