// The handlers of the routes in docs/http.md. Each sets the request's reply, or fails with an error
// that exchange.c sends. What a handler stores in the Request is freed with it.
#ifndef TRACED_HTTP_ROUTES_ROUTES_H
#define TRACED_HTTP_ROUTES_ROUTES_H

#include "analysis/timeline/timeline.h"
#include "base/json_writer.h"
#include "export/top_rows.h"
#include "http/reply.h"

// intake.c
bool route_prepare_submission(Request *request, Error *error);  // before the body arrives
bool route_submit_trace(Request *request, Error *error);
bool route_merge(Request *request, Error *error);
bool route_prepare_symbolizing(Request *request, Error *error);
bool route_symbolize(Request *request, Error *error);

// traces.c
bool route_list_traces(Request *request, Error *error);
bool route_get_trace(Request *request, Error *error);
bool route_rename_trace(Request *request, Error *error);
bool route_delete_trace(Request *request, Error *error);
bool route_original(Request *request, Error *error);

// query.c
bool route_query(Request *request, Error *error);

// perfetto.c
bool route_perfetto_status(Request *request, Error *error);
bool route_perfetto_query(Request *request, Error *error);
// For the other paths of Perfetto's protocol, which perfetto_is_unsupported recognises.
bool route_prepare_unsupported(Request *request, Error *error);
bool route_unsupported(Request *request, Error *error);
bool perfetto_is_unsupported(const Request *request);
// reply_error, but on Perfetto's paths in the form that its client looks for.
void perfetto_reply_error(Request *request, const Error *failure);

// tracks.c
bool route_tracks(Request *request, Error *error);

// timeline.c
bool route_slices(Request *request, Error *error);
bool route_counters(Request *request, Error *error);
bool route_samples(Request *request, Error *error);
bool route_overview(Request *request, Error *error);
// The members of a slice and of a sampled frame, which search.c shares.
void put_slice_members(const StackTable *stacks, const VisibleSlice *slice, JsonWriter *json);
void put_sample_members(const StackTable *stacks, const VisibleSlice *slice, JsonWriter *json);

// search.c
bool route_search(Request *request, Error *error);
// Runs the search that the parameters describe, on the request's open trace. NULL on failure.
const SearchMatches *run_search(Request *request, Error *error);

// analysis.c
bool route_top(Request *request, Error *error);
bool route_annotate(Request *request, Error *error);
bool route_flame_graph(Request *request, Error *error);
bool route_memory(Request *request, Error *error);
bool route_presets(Request *request, Error *error);
// Parts of those that multi.c shares. write_top returns the status, or 0 on failure.
bool read_top_output(const Request *request, TopOutput *output, const char **type, Error *error);
unsigned write_top(const Request *request, const AnalysisRequest *analysis, TopOutput *output,
                   Buffer *body, Error *error);
void write_flame_graph(const Flame *flame, const Selection *selection, Buffer *body);

// export.c
bool route_export(Request *request, Error *error);

// multi.c
bool route_query_each(Request *request, Error *error);
bool route_top_of_many(Request *request, Error *error);
bool route_flame_graph_together(Request *request, Error *error);
bool route_export_together(Request *request, Error *error);

// published.c
bool route_list_published(Request *request, Error *error);
bool route_delete_published(Request *request, Error *error);

// session.c
bool route_get_session(Request *request, Error *error);
bool route_sign_in(Request *request, Error *error);
bool route_sign_out(Request *request, Error *error);

// operation.c
bool route_info(Request *request, Error *error);
bool route_health(Request *request, Error *error);
bool route_metrics(Request *request, Error *error);

// page.c
bool route_page(Request *request, Error *error);
bool route_openapi(Request *request, Error *error);

#endif
