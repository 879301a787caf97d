// Request counts and durations for /metrics. Any thread may use them. The owner calls
// statistics_destroy.
#ifndef TRACED_HTTP_STATISTICS_H
#define TRACED_HTTP_STATISTICS_H

#include "base/buffer.h"

typedef struct Statistics Statistics;

Statistics *statistics_create(Error *error);

// `route` must outlive the statistics, and be one of a few dozen strings. `status` is 0 if no reply
// was sent.
void statistics_add(Statistics *statistics, const char *route, unsigned status, double seconds,
                    uint64_t received);

// Appends the statistics in Prometheus's text format.
void statistics_write(Statistics *statistics, Buffer *out);

// Appends a metric's HELP and TYPE lines.
void write_metric_head(Buffer *out, const char *name, const char *type, const char *help);

// Accepts NULL.
void statistics_destroy(Statistics *statistics);

#endif
