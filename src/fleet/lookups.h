// Chooses published traces as the catalog chooses stored ones. Each function adds to `records`.
#ifndef TRACED_FLEET_LOOKUPS_H
#define TRACED_FLEET_LOOKUPS_H

#include "fleet/record.h"
#include "store/catalog/selector.h"

// Like catalog_visit_selected: the earliest recorded first, and never both a run and its files.
bool fleet_select(ClickHouse *server, const Selector *selector, bool with_summaries,
                  Records *records, Error *error);

// Like catalog_find_base: one trace, by an id that it has on any server, a label or "latest".
// `compared` may be NULL, and must not be `records`.
bool fleet_find(ClickHouse *server, const char *id, const Records *compared, Records *records,
                Error *error);

#endif
