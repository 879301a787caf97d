#include "formats/perf_data/perf_data.h"

#include "formats/perf_data/file.h"
#include "formats/perf_data/replay.h"

bool perf_data_recognise(const Head *head) {
  return text_starts_with(head->bytes, PERF_DATA_MAGIC);
}

// Says why a recording is empty, where the reason is known.
static bool check_has_samples(const Reading *reading) {
  WarningTally traces = warnings_tally(reading->warnings, WARNING_HARDWARE_TRACE);
  return !traces.count || !builder_is_empty(reading->builder) ||
         FAIL(reading->error, ERROR_BAD_INPUT,
              "the file is perf.data with only a hardware trace, such as Intel PT (at byte %lld); "
              "try `perf script --itrace=i100usg -i FILE | traced import -`",
              (long long)traces.first_offset);
}

bool perf_data_read(const Reading *reading) {
  PerfHeader header = {.reading = reading};
  TimeOrder order;
  bool ok = time_order_open(&order, reading) && perf_file_read(reading, &header, &order) &&
            perf_replay(reading, &header, &order) && check_has_samples(reading);
  time_order_close(&order);
  header_free(&header);
  return ok;
}
