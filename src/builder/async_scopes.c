// The first pass goes through each scope of a key, and sets aside the strays: ends and instants
// with nothing open, and begins that stay open. The second matches the strays of all scopes by
// time.
#include "builder/async_scopes.h"

// An end event is compared with this many open slices, so that the time stays linear.
enum { MAX_SEARCH_DEPTH = 64 };

typedef struct {
  BuildState *state;
  Sorter *resolved;
  Sorter *strays;
  Buffer open;  // AsyncBoundary, innermost last

  // Of the current key, in the first pass.
  AsyncBoundary last_begin;
  size_t scopes_with_begins;
  bool has_stray_instant;
} Resolver;

Sorter *async_sorter_create(BuildState *state, Error *error) {
  enum { KEY_WORDS = 5 };
  return sorter_create(&state->space, sizeof(AsyncBoundary), KEY_WORDS, error);
}

// Removes the innermost open slice that `end` closes, and gives its scope. False if there is none.
static bool close_open(Buffer *open, const SliceBoundary *end, ProcessId *scope) {
  AsyncBoundary *begins = BUFFER_ITEMS(AsyncBoundary, open);
  size_t count = BUFFER_COUNT(AsyncBoundary, open);
  for (size_t above = 0; above < min_size(count, MAX_SEARCH_DEPTH); above++) {
    AsyncBoundary *begin = &begins[count - 1 - above];
    if (begin->boundary.kind != BOUNDARY_BEGIN || !boundary_closes(end, &begin->boundary)) continue;
    *scope = begin->id_scope;
    memmove(begin, begin + 1, above * sizeof *begin);
    open->size -= sizeof *begin;
    return true;
  }
  return false;
}

static bool add_stray(Resolver *resolver, AsyncBoundary stray, Error *error) {
  stray.scope = GLOBAL_SCOPE;
  return sorter_add(resolver->strays, &stray, error);
}

static bool end_scope(Resolver *resolver, Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(AsyncBoundary, &resolver->open); i++) {
    if (!add_stray(resolver, BUFFER_ITEMS(AsyncBoundary, &resolver->open)[i], error)) return false;
  }
  resolver->open.size = 0;
  return true;
}

// If only one process begins slices, all instants are its steps. A stray that is open from the
// start, and that nothing closes, draws them to its scope.
static bool end_key(Resolver *resolver, Error *error) {
  bool draws_instants = resolver->has_stray_instant && resolver->scopes_with_begins == 1;
  resolver->has_stray_instant = false;
  resolver->scopes_with_begins = 0;
  if (!draws_instants) return true;
  AsyncBoundary endless = resolver->last_begin;
  endless.boundary = (SliceBoundary){.ts = INT64_MIN, .kind = BOUNDARY_ENDLESS};
  return add_stray(resolver, endless, error);
}

static bool add_to_own_scope(Resolver *resolver, const AsyncBoundary *event, Error *error) {
  bool is_stray = false;
  if (event->boundary.kind == BOUNDARY_BEGIN) {
    if (!resolver->scopes_with_begins || resolver->last_begin.scope != event->scope) {
      resolver->scopes_with_begins++;
      resolver->last_begin = *event;
    }
    if (!BUFFER_PUSH(&resolver->open, *event)) return FAIL_MEMORY(error);
  } else if (event->boundary.kind == BOUNDARY_END) {
    ProcessId scope;
    is_stray = !close_open(&resolver->open, &event->boundary, &scope);
  } else if (!resolver->open.size) {
    is_stray = resolver->has_stray_instant = true;
  }
  return is_stray ? add_stray(resolver, *event, error)
                  : sorter_add(resolver->resolved, event, error);
}

static bool find_strays(Resolver *resolver, Sorter *events, Error *error) {
  MatchKey key = {0};
  int64_t scope = GLOBAL_SCOPE;
  for (const AsyncBoundary *next; (next = build_next_record(resolver->state, events, error));) {
    bool is_new_key = !match_key_equal(key, next->key);
    if ((is_new_key || scope != next->scope) && !end_scope(resolver, error)) break;
    if (is_new_key && !end_key(resolver, error)) break;
    key = next->key;
    scope = next->scope;
    if (!add_to_own_scope(resolver, next, error)) break;
  }
  return !error_occurred(error) && end_scope(resolver, error) && end_key(resolver, error);
}

// The begins are in `resolved` already.
static bool match_stray(Resolver *resolver, AsyncBoundary stray, Error *error) {
  Buffer *open = &resolver->open;
  ProcessId scope = stray.id_scope;
  if (stray.boundary.kind == BOUNDARY_END) {
    close_open(open, &stray.boundary, &scope);
  } else if (stray.boundary.kind != BOUNDARY_INSTANT) {
    return BUFFER_PUSH(open, stray) || FAIL_MEMORY(error);
  } else if (open->size) {
    scope = BUFFER_LAST(AsyncBoundary, open)->id_scope;
  }
  stray.scope = scope;
  return sorter_add(resolver->resolved, &stray, error);
}

static bool match_strays(Resolver *resolver, Error *error) {
  MatchKey key = {0};
  for (const AsyncBoundary *next;
       (next = build_next_record(resolver->state, resolver->strays, error));) {
    if (!match_key_equal(key, next->key)) resolver->open.size = 0;
    key = next->key;
    if (!match_stray(resolver, *next, error)) break;
  }
  return !error_occurred(error);
}

bool async_scopes_resolve(BuildState *state, Sorter *from, Sorter *to, Error *error) {
  Resolver resolver = {state, to, .strays = async_sorter_create(state, error)};
  bool ok =
      resolver.strays && find_strays(&resolver, from, error) && match_strays(&resolver, error);
  sorter_destroy(resolver.strays);
  buffer_free(&resolver.open);
  return ok;
}
