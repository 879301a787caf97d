#include "formats/perf_data/intake.h"

static void warn(const Intake *intake, WarningKind kind, Record record) {
  warnings_add(intake->reading->warnings, kind, record.offset);
}

// A record without a time stays behind the one before it.
static void add_in_order(Intake *intake, Record record) {
  const Attribute *attribute = attributes_of_record(&intake->header->attributes, record);
  uint64_t time;
  bool has_time = attribute && attribute_record_time(attribute, record, &time);
  time_order_add(intake->order, record, has_time ? (int64_t)time : intake->order->last_time);
}

static void keep(Intake *intake, Record record) {
  if (attributes_count(&intake->header->attributes)) {
    add_in_order(intake, record);
  } else {
    spool_put(&intake->early, record.offset);
    spool_put_text(&intake->early, record.bytes);
  }
}

static void count_loss(WarningTally *tally, uint64_t count, Record record) {
  if (!tally->count) tally->first_offset = record.offset;
  tally->count = saturating_add(tally->count, (int64_t)min_size(count, UINT32_MAX));
}

// Whether perf wrote the record to describe the recording. `perf stat` writes counts instead.
static bool is_description(Record record) {
  enum { LAST_OF_PERF = 127 };
  uint32_t type = record_type(record);
  return type >= RECORD_FIRST_OF_PERF && type <= LAST_OF_PERF && type != RECORD_STAT;
}

void intake_add(Intake *intake, Record record) {
  enum { MISC_DROPPED_BY_FILTER = 1 << 15 };
  Fields fields = record_fields(record);
  switch (record_type(record)) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      if (!(record_misc(record) & PERF_RECORD_MISC_MMAP_DATA)) keep(intake, record);
      break;
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_KSYMBOL:
      keep(intake, record);
      break;
    case PERF_RECORD_LOST:
      take_u64(&fields);  // the event
      count_loss(&intake->lost_records, take_u64(&fields), record);
      break;
    case PERF_RECORD_LOST_SAMPLES:
      if (!(record_misc(record) & MISC_DROPPED_BY_FILTER))
        count_loss(&intake->lost_samples, take_u64(&fields), record);
      break;
    case PERF_RECORD_THROTTLE:
      warn(intake, WARNING_THROTTLED, record);
      break;
    case RECORD_AUXTRACE:
      warn(intake, WARNING_HARDWARE_TRACE, record);
      break;
    // These say nothing about where the program was.
    case PERF_RECORD_UNTHROTTLE:
    case PERF_RECORD_READ:
    case PERF_RECORD_AUX:
    case PERF_RECORD_ITRACE_START:
    case PERF_RECORD_NAMESPACES:
    case PERF_RECORD_BPF_EVENT:
    case PERF_RECORD_CGROUP:
    case PERF_RECORD_TEXT_POKE:
    case PERF_RECORD_AUX_OUTPUT_HW_ID:
      break;
    default:
      if (is_description(record)) {
        header_read_record(intake->header, record);
      } else {
        warn(intake, WARNING_UNSUPPORTED_EVENT, record);
      }
  }
}

void intake_close(Intake *intake) {
  SpoolCursor cursor = spool_read(&intake->early, (SpoolPart){0, spool_position(&intake->early)});
  while (spool_has_more(&cursor)) {
    int64_t offset = spool_get(&cursor);
    Record record = {spool_get_text(&cursor), offset};
    if (record.bytes.data) add_in_order(intake, record);
  }
  spool_cursor_free(&cursor);
  spool_free(&intake->early);
  WarningTally lost = intake->lost_records.count >= intake->lost_samples.count
                          ? intake->lost_records
                          : intake->lost_samples;
  warnings_add_tally(intake->reading->warnings, WARNING_LOST_SAMPLES, lost);
}
