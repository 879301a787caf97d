#include "base/progress.h"

#include <time.h>

#include "base/budget.h"

static const double REPORT_SECONDS = 0.1;

void progress_begin_stage(Progress *progress, double end) {
  progress->stage_start = progress->stage_end;
  progress->stage_end = end;
}

static void update(Progress *progress, double done) {
  double now = monotonic_seconds();
  if (now < progress->next_report) return;
  progress->next_report = now + REPORT_SECONDS;
  double stage = progress->stage_end - progress->stage_start;
  double whole = progress->stage_start + stage * (done < 1 ? done : 1);
  if (whole > progress->reported) progress->reported = whole;
  Budget *budget = budget_switch(NULL);
  if (budget) memory_account_note_progress(&budget->account);
  if (!progress->report(progress->context, progress->reported)) progress->is_cancelled = true;
  budget_switch(budget);
}

bool progress_update(Progress *progress, double done, Error *error) {
  if (progress->report && !atomic_exchange(&progress->busy, true)) {
    update(progress, done);
    progress->busy = false;
  }
  return !progress->is_cancelled || FAIL(error, ERROR_CANCELLED, "cancelled");
}

static bool poll_whole(void *whole, double done) {
  (void)done;
  return progress_update(whole, 0, &(Error){0});
}

Progress progress_within(Progress *whole) {
  return (Progress){.report = poll_whole, .context = whole};
}

double monotonic_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
