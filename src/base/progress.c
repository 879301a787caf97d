#include "base/progress.h"

#include <time.h>

static const double REPORT_SECONDS = 0.1;

void progress_begin_stage(Progress *progress, double end) {
  progress->stage_start = progress->stage_end;
  progress->stage_end = end;
}

static bool update(Progress *progress, double done, Error *error) {
  double now = monotonic_seconds();
  if (now < progress->next_report) return true;
  progress->next_report = now + REPORT_SECONDS;
  double stage = progress->stage_end - progress->stage_start;
  double whole = progress->stage_start + stage * (done < 1 ? done : 1);
  if (whole > progress->reported) progress->reported = whole;
  return progress->report(progress->context, progress->reported) ||
         FAIL(error, ERROR_CANCELLED, "cancelled");
}

bool progress_update(Progress *progress, double done, Error *error) {
  if (!progress->report || atomic_exchange(&progress->busy, true)) return true;
  bool ok = update(progress, done, error);
  progress->busy = false;
  return ok;
}

static bool report_share(void *whole, double done) {
  return progress_update(whole, done, &(Error){0});
}

static bool report_nothing(void *whole, double done) {
  (void)done;
  return report_share(whole, 0);
}

Progress progress_within(Progress *whole, bool covers_stage) {
  return (Progress){.report = covers_stage ? report_share : report_nothing, .context = whole};
}

double monotonic_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
