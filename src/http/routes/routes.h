// The handlers of the routes in docs/http.md. Each sets the request's reply, or fails with an error
// that exchange.c sends. What a handler stores in the Request is freed with it.
#ifndef TRACED_HTTP_ROUTES_ROUTES_H
#define TRACED_HTTP_ROUTES_ROUTES_H

#include "http/reply.h"

// intake.c
bool route_prepare_submission(Request *request, Error *error);  // before the body arrives
bool route_submit_trace(Request *request, Error *error);
bool route_merge(Request *request, Error *error);

// traces.c
bool route_list_traces(Request *request, Error *error);
bool route_get_trace(Request *request, Error *error);
bool route_rename_trace(Request *request, Error *error);
bool route_delete_trace(Request *request, Error *error);
bool route_original(Request *request, Error *error);

// query.c
bool route_query(Request *request, Error *error);

// tracks.c
bool route_tracks(Request *request, Error *error);

// timeline.c
bool route_slices(Request *request, Error *error);
bool route_counters(Request *request, Error *error);
bool route_samples(Request *request, Error *error);
bool route_overview(Request *request, Error *error);
bool route_search(Request *request, Error *error);

// analysis.c
bool route_top(Request *request, Error *error);
bool route_flame_graph(Request *request, Error *error);
bool route_memory(Request *request, Error *error);
bool route_presets(Request *request, Error *error);

// export.c
bool route_export(Request *request, Error *error);
void download_destroy(Download *download);  // accepts NULL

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
