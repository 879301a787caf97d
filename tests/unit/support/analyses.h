// Asks the analysis engine, as its fronts do. `options` are a selection's, joined by spaces:
// "hide=^lib invert". Anything returned lives until the test ends, but for a AnalysisRequest.
#ifndef TRACED_TESTS_UNIT_SUPPORT_ANALYSES_H
#define TRACED_TESTS_UNIT_SUPPORT_ANALYSES_H

#include "analysis/request.h"
#include "support/readers.h"

// `base` may be NULL. Valid until the next question. NULL on failure.
const AnalysisRequest *try_analysis_of(Trace *trace, Trace *base, const char *options,
                                       Error *error);
const AnalysisRequest *analysis_of(Trace *trace, Trace *base, const char *options);

// All rows, as "name self total, ...", or else the failure's message.
const char *top_of(Trace *trace, const char *options);

// NO_TEXT on failure.
Text try_export(const AnalysisRequest *analysis, const char *format_name, Error *error);
Text exported(Trace *trace, const char *format_name, const char *options);

// The folded export with its lines joined by ", ", or else the failure's message.
const char *stacks_of(Trace *trace, const char *options);

Trace *merge_of(Trace *const *parts, size_t count);
#define MERGE(...) merge_of((Trace *[]){__VA_ARGS__}, COUNT_OF(((void *[]){__VA_ARGS__})))

Trace *example_trace(void);

#endif
