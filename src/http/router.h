// Finds the handler for a request in the table of routes. To add a route, write its handler in
// routes/, declare it in routes/routes.h, and add it to ROUTES in router.c and to
// docs/openapi.json. Nothing here owns memory.
#ifndef TRACED_HTTP_ROUTER_H
#define TRACED_HTTP_ROUTER_H

#include "http/request.h"

typedef struct {
  const char *method;
  const char *pattern;  // * stands for a trace's id
  Access needed;
  bool (*answer)(Request *request, Error *error);
  bool (*prepare)(Request *request, Error *error);  // runs before the body; may be NULL
} Route;

// A list of methods, as in the Allow header.
typedef struct {
  char text[64];
} Methods;

// Strips --path-prefix from the request's path, and sets its trace_id. Any other path outside /api/
// is routed to the page's files. After ERROR_METHOD, `allowed` lists the methods that the path
// accepts.
const Route *router_find(Request *request, const char *method, Methods *allowed, Error *error);

bool route_is_page(const Route *route);

// Whether its replies are fixed by the trace, as conditional_answer needs.
bool route_is_tagged(const Route *route);

#endif
