// Decides which functions, files and modules of a trace and its base are the same code. Equal ones
// match first. The rest match by looser rules where only one choice is left, which
// docs/analysis.md lists. The result does not depend on the filters, or on which side is the base.
//
// A Matching owns the texts of the frames that it returns. Its owner calls matching_destroy.
#ifndef TRACED_ANALYSIS_MATCHING_MATCHING_H
#define TRACED_ANALYSIS_MATCHING_MATCHING_H

#include "analysis/request.h"
#include "store/tracefile/frame.h"

typedef struct Matching Matching;

// The columns that frame_in_row reads, for a row of `functions`. Its id follows them.
#define FUNCTION_COLUMNS(alias)                                                             \
  alias ".name, " alias ".file, " alias ".module, NULL, NULL, " alias ".start_line, " alias \
        ".start_column, NULL, " alias ".id"

// The request must have a base. Returns NULL on failure.
Matching *matching_create(const AnalysisRequest *analysis, Grouping by, Error *error);

// Rewrites a frame of NEW or BASE so that the same code gets the same name, file, module and lines
// on both sides. `function` is the id of its function in that side's trace.
Frame matching_frame(const Matching *matching, int side, int64_t function, Frame frame);

// Returns what the other side calls the function, its file and its module, where a looser rule
// matched them. Other members are unknown.
Frame matching_counterpart(const Matching *matching, int side, int64_t function);

// Whether the identity names the function as a comparison shows it, or as the other side has it.
bool matching_has_identity(const Matching *matching, int side, int64_t function, Frame frame,
                           const IdentityFilter *identity);

// Accepts NULL.
void matching_destroy(Matching *matching);

#endif
