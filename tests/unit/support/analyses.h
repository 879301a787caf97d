// Runs analyses and exports as the command line and the server do. `options` are selection options
// separated by spaces, as in "hide=^lib invert". Results live until the test ends, except for an
// AnalysisRequest.
#ifndef TRACED_TESTS_UNIT_SUPPORT_ANALYSES_H
#define TRACED_TESTS_UNIT_SUPPORT_ANALYSES_H

#include "analysis/request.h"
#include "support/readers.h"

// `base` may be NULL. The request is valid until the next call that takes `options`. On failure,
// try_analysis_of returns NULL and analysis_of fails the test.
const AnalysisRequest *try_analysis_of(Trace *trace, Trace *base, const char *options,
                                       Error *error);
const AnalysisRequest *analysis_of(Trace *trace, Trace *base, const char *options);

// Returns all rows as "name self total, ...", or the error message.
const char *top_of(Trace *trace, const char *options);
const char *changes_of(Trace *trace, Trace *base, const char *options);

// On failure, try_export returns NO_TEXT and exported fails the test.
Text try_export(const AnalysisRequest *analysis, const char *format_name, Error *error);
Text exported(Trace *trace, const char *format_name, const char *options);

// Returns the folded export with its lines joined by ", ", or the error message.
const char *stacks_of(Trace *trace, const char *options);

Trace *merge_of(Trace *const *parts, size_t count);
#define MERGE(...) merge_of((Trace *[]){__VA_ARGS__}, COUNT_OF(((void *[]){__VA_ARGS__})))

Trace *example_trace(void);

#endif
