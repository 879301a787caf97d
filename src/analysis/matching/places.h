// The files or the modules of both sides of a comparison, and which of them are the same. It owns
// copies of their names. A zeroed Places is empty, and its owner calls places_free.
#ifndef TRACED_ANALYSIS_MATCHING_PLACES_H
#define TRACED_ANALYSIS_MATCHING_PLACES_H

#include "analysis/request.h"
#include "base/interner.h"

typedef uint32_t PlaceId;  // from 1; 0 is an unknown place

// A set of sides has the bit 1 << side for each.
enum { ON_NEW = 1 << NEW, ON_BASE = 1 << BASE, ON_BOTH = ON_NEW | ON_BASE };

typedef struct {
  unsigned sides;
  PlaceId partner;  // the differently named place that it matches on the other side, or 0
} Place;

typedef struct {
  Interner names;
  Buffer places;  // Place, by id from 1
} Places;

// Returns 0 for an empty name, and on failure.
PlaceId places_add(Places *places, Text name, int side, Error *error);

static inline Place *place_of(const Places *places, PlaceId id) {
  return BUFFER_ITEMS(Place, &places->places) + (id - 1);
}

static inline PlaceId place_partner(const Places *places, PlaceId id) {
  return id ? place_of(places, id)->partner : 0;
}

// Returns one id for both places of a matched pair: that of the place on the side NEW.
static inline PlaceId place_shown(const Places *places, PlaceId id) {
  PlaceId partner = place_partner(places, id);
  return partner && place_of(places, id)->sides == ON_BASE ? partner : id;
}

static inline void places_pair(Places *places, PlaceId a, PlaceId b) {
  place_of(places, a)->partner = b;
  place_of(places, b)->partner = a;
}

// Cuts a directory's or module's name where its version starts: "rack-3.0.8" gives "rack".
Text without_version(Text name);

// Counts the candidates for one match on each side.
typedef struct {
  uint32_t counts[2];
  uint32_t last[2];
} Contest;

static inline void contest_enter(Contest *contest, int side, uint32_t candidate) {
  assert(contest);
  contest->counts[side]++;
  contest->last[side] = candidate;
}

static inline bool contest_is_decided(const Contest *contest) {
  return contest->counts[NEW] == 1 && contest->counts[BASE] == 1;
}

// Matches modules whose names differ only in a version.
bool match_modules(Places *modules, Error *error);

void places_free(Places *places);

#endif
