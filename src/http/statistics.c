#include "http/statistics.h"

#include <pthread.h>
#include <stdlib.h>

// The upper bounds of the duration histogram, in seconds.
static const double BUCKETS[] = {0.005, 0.025, 0.1, 0.5, 2.5, 10, 60};

typedef struct {
  const char *route;
  unsigned status;
  unsigned long long count;
} ReplyCounter;

struct Statistics {
  pthread_mutex_t lock;
  Buffer counters;                               // ReplyCounter
  unsigned long long within[COUNT_OF(BUCKETS)];  // requests no slower than each bound
  unsigned long long count;
  unsigned long long received;
  double seconds;
};

Statistics *statistics_create(Error *error) {
  Statistics *statistics = allocate(sizeof *statistics, error);
  if (statistics) *statistics = (Statistics){.lock = PTHREAD_MUTEX_INITIALIZER};
  return statistics;
}

static void count_reply(Buffer *counters, const char *route, unsigned status) {
  for (size_t i = 0; i < BUFFER_COUNT(ReplyCounter, counters); i++) {
    ReplyCounter *counter = BUFFER_ITEMS(ReplyCounter, counters) + i;
    if (counter->status != status || strcmp(counter->route, route) != 0) continue;
    counter->count++;
    return;
  }
  ReplyCounter first = {route, status, 1};
  BUFFER_PUSH(counters, first);
}

void statistics_add(Statistics *statistics, const char *route, unsigned status, double seconds,
                    uint64_t received) {
  pthread_mutex_lock(&statistics->lock);
  count_reply(&statistics->counters, route, status);
  for (size_t i = 0; i < COUNT_OF(BUCKETS); i++) statistics->within[i] += seconds <= BUCKETS[i];
  statistics->count++;
  statistics->seconds += seconds;
  statistics->received += received;
  pthread_mutex_unlock(&statistics->lock);
}

void write_metric_head(Buffer *out, const char *name, const char *type, const char *help) {
  buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_durations(const Statistics *statistics, Buffer *out) {
  static const char NAME[] = "traced_http_request_duration_seconds";
  write_metric_head(out, NAME, "histogram", "From a request's headers to its last byte.");
  for (size_t i = 0; i < COUNT_OF(BUCKETS); i++) {
    buffer_printf(out, "%s_bucket{le=\"%g\"} %llu\n", NAME, BUCKETS[i], statistics->within[i]);
  }
  buffer_printf(out, "%s_bucket{le=\"+Inf\"} %llu\n", NAME, statistics->count);
  buffer_printf(out, "%s_sum %.6f\n", NAME, statistics->seconds);
  buffer_printf(out, "%s_count %llu\n", NAME, statistics->count);
}

void statistics_write(Statistics *statistics, Buffer *out) {
  static const char REQUESTS[] = "traced_http_requests_total";
  static const char RECEIVED[] = "traced_http_received_bytes_total";
  pthread_mutex_lock(&statistics->lock);
  write_metric_head(out, REQUESTS, "counter", "Requests by route and status; 0 is no answer.");
  for (size_t i = 0; i < BUFFER_COUNT(ReplyCounter, &statistics->counters); i++) {
    const ReplyCounter *counter = BUFFER_ITEMS(ReplyCounter, &statistics->counters) + i;
    buffer_printf(out, "%s{route=\"%s\",code=\"%u\"} %llu\n", REQUESTS, counter->route,
                  counter->status, counter->count);
  }
  write_durations(statistics, out);
  write_metric_head(out, RECEIVED, "counter", "Bytes of request bodies.");
  buffer_printf(out, "%s %llu\n", RECEIVED, statistics->received);
  pthread_mutex_unlock(&statistics->lock);
}

void statistics_destroy(Statistics *statistics) {
  if (!statistics) return;
  buffer_free(&statistics->counters);
  free(statistics);
}
