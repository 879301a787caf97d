// The orders in which a scan can return events. Each term of an order maps an event to an integer,
// its rank, and events are sorted by ascending ranks and then by id. The owner of an EventOrder
// calls event_order_free.
#ifndef TRACED_SQL_TABLES_EVENT_ORDER_H
#define TRACED_SQL_TABLES_EVENT_ORDER_H

#include "sql/tables/row_filter.h"

enum { MAX_ORDER_TERMS = 4 };

typedef struct {
  const EventField *field;
  bool descends;
  Buffer frame_ranks;  // uint32_t by frame, for a name or category
} OrderTerm;

typedef struct {
  size_t count;  // 0 for the stored order
  OrderTerm terms[MAX_ORDER_TERMS];
} EventOrder;

bool field_has_rank(const EventField *field);

// Call this before order_term_rank, which may then be given the slices that are in `range` and pass
// the filter. Only their frames are ranked, since a trace may have millions of others.
bool event_order_prepare(EventOrder *order, EventFilter range, const RowFilter *filter,
                         SqlSession *session);

// As in SQL, NULL is the lowest value. The caller checks `error`.
int64_t order_term_rank(const OrderTerm *term, const EventScan *event, Error *error);

// Returns a rank that no event of the block is below.
int64_t order_term_lowest_rank(const OrderTerm *term, const BlockInfo *info);

void event_order_free(EventOrder *order);

#endif
