#include "base/warnings.h"

#include <stdio.h>

#include "base/limits.h"
#include "base/numbers.h"
#include "base/quantity.h"

static const struct {
  const char *name;
  const char *message;  // NULL if it quotes a limit, and is built by warning_message
} KINDS[WARNING_KIND_COUNT] = {
    [WARNING_COMPRESSION_CUT] = {"compression_cut", "the compressed data is cut short"},
    [WARNING_COMPRESSION_DAMAGED] = {"compression_damaged",
                                     "the compressed data is damaged; the rest of that gzip member "
                                     "or zstd frame is lost, and values before it may be wrong"},
    [WARNING_CHECKSUM_MISMATCH] = {"checksum_mismatch",
                                   "a checksum of the compressed data does not match, so values "
                                   "before it may be wrong"},
    [WARNING_COMPRESSION_JUNK] = {"compression_junk",
                                  "bytes after the compressed data were skipped"},
    [WARNING_TRUNCATED] = {"truncated", "the file is cut short; its complete records were kept"},
    [WARNING_TOO_DEEP] = {"too_deep", NULL},
    [WARNING_BROKEN_JSON] = {"broken_json", "broken JSON was skipped, up to the next event"},
    [WARNING_TOO_LARGE] = {"too_large", NULL},
    [WARNING_INVALID_UNICODE] = {"invalid_unicode", "invalid Unicode was replaced by U+FFFD"},
    [WARNING_CONTROL_CHARACTER] = {"control_character",
                                   "a raw control character in a string was kept"},
    [WARNING_INVALID_ESCAPE] = {"invalid_escape",
                                "a string has an invalid escape, so its backslashes were read "
                                "literally"},
    [WARNING_UNESCAPED_QUOTE] = {"unescaped_quote",
                                 "an unescaped quote was read as part of its string"},
    [WARNING_DECIMAL_COMMA] = {"decimal_comma", "a number's decimal comma was read as a point"},
    [WARNING_BARE_WORD] = {"bare_word",
                           "a value that is not valid JSON, such as NaN, was read as null"},
    [WARNING_NOT_AN_EVENT] = {"not_an_event", "an entry without a phase (\"ph\") was dropped"},
    [WARNING_UNSUPPORTED_EVENT] =
        {"unsupported_event", "an event of a kind that is not read (object, memory dump, clock "
                              "sync, perf's PERF_RECORD lines or unknown) was dropped"},
    [WARNING_UNSUPPORTED_SECTION] =
        {"unsupported_section", "the section \"systemTraceEvents\" is not read, and was skipped"},
    [WARNING_BAD_TIMESTAMP] = {"bad_timestamp",
                               "an event was dropped: its \"ts\" is missing, not a number, or "
                               "beyond 64 bits of nanoseconds"},
    [WARNING_LOST_TIMESTAMP] = {"lost_timestamp",
                                "a GPU event whose time was not recorded was dropped"},
    [WARNING_BAD_DURATION] = {"bad_duration",
                              "a slice's \"dur\" is missing, negative or out of range; it was kept "
                              "with no length"},
    [WARNING_MISSING_ID] = {"missing_id", "an async or flow event without an id was dropped"},
    [WARNING_BAD_COUNTER] = {"bad_counter", "a counter value that is not a number was dropped"},
    [WARNING_BAD_ALLOCATION] =
        {"bad_allocation",
         "a memory event has no byte count, so it is not counted as an allocation"},
    [WARNING_UNMATCHED_END] = {"unmatched_end", "an end event that matches no begin was dropped"},
    [WARNING_UNFINISHED_SLICE] = {"unfinished_slice",
                                  "a slice never ends; it runs to the end of the trace"},
    [WARNING_UNMATCHED_FLOW] = {"unmatched_flow",
                                "a flow event without its other end, or outside any slice, was "
                                "dropped"},
    [WARNING_AMBIGUOUS_FLOW] = {"ambiguous_flow",
                                "the events of several ranks are mixed and share ids, so a "
                                "launch may be linked to another rank's work"},
    [WARNING_BROKEN_REST] = {"broken_rest",
                             "the file is damaged here, and the rest of it was skipped"},
    [WARNING_DAMAGED_CHUNK] = {"damaged_chunk",
                               "a chunk of the recording is damaged; part of it was skipped, and "
                               "events just before may be wrong"},
    [WARNING_TRAILING_DATA] = {"trailing_data", "what follows the end of the profile was skipped"},
    [WARNING_BAD_LINE] = {"bad_line", "a line that does not fit the format was skipped"},
    [WARNING_BAD_RECORD] = {"bad_record", "a record with a missing or unusable field was dropped"},
    [WARNING_MISSING_FRAME] =
        {"missing_frame", "a frame or stack is used but never defined, and is shown as unknown"},
    [WARNING_MISSING_STRING] = {"missing_string",
                                "a string is used but never defined, and is shown as unknown"},
    [WARNING_UNEQUAL_COLUMNS] =
        {"unequal_columns", "the columns of a table differ in length, so some values are missing"},
    [WARNING_TIME_WENT_BACK] =
        {"time_went_back",
         "an event is earlier than the previous one, and was moved to that event's time"},
    [WARNING_UNCLOSED_CHILD] = {"unclosed_child",
                                "a frame was still open when its caller closed, and ends with it"},
    [WARNING_UNKNOWN_UNIT] = {"unknown_unit", "a unit, sampling interval or clock is missing or "
                                              "not understood, so values were not converted"},
    [WARNING_CUT_STACK] = {"cut_stack", "a stack is cut short, and lacks its outer frames"},
    [WARNING_DEEP_STACK] = {"deep_stack",
                            "a stack has more than 8 million frames; the deeper ones were dropped"},
    [WARNING_AMBIGUOUS_COUNT] = {"ambiguous_count",
                                 "lines end in two numbers, which may be two counts or a name that "
                                 "ends in a number; check the result"},
    [WARNING_JOINED_PROFILES] = {"joined_profiles",
                                 "the file holds several concatenated profiles, and only the first "
                                 "was read; pass them separately"},
    [WARNING_LOST_SAMPLES] = {"lost_samples",
                              "a record was lost while recording, so totals are too low; give "
                              "perf a larger buffer (-m) or a lower rate (-F)"},
    [WARNING_THROTTLED] = {"throttled", "the kernel paused sampling because it took too long, so "
                                        "totals are too low; record at a lower rate (-F)"},
    [WARNING_HARDWARE_TRACE] = {"hardware_trace",
                                "a piece of a hardware trace (AUX data, such as Intel PT) was "
                                "skipped; `perf script --itrace` decodes those"},
    [WARNING_TOTALS_DIFFER] = {"totals_differ",
                               "the costs do not add up to the totals that the file states"},
    [WARNING_UNUSABLE_PATTERN] = {"unusable_pattern",
                                  "the profile's drop_frames or keep_frames is not a usable "
                                  "pattern, so no frame was dropped"},
    [WARNING_UNCERTAIN_INTERVAL] =
        {"uncertain_interval", "the sampling interval is not recorded, so times are estimated"},
    [WARNING_MISSING_START] =
        {"missing_start",
         "a profile has no start time, so its samples are timed from its first chunk, or from 0"},
    [WARNING_OTHER_BUILD] = {"other_build",
                             "a binary or debug file has the name of a module but a different "
                             "build id, so it was not used"},
    [WARNING_AMBIGUOUS_BINARY] = {"ambiguous_binary",
                                  "several different files of symbols have the name of a module, "
                                  "and no build id tells them apart, so none was used"},
    [WARNING_MISSING_SUPPLEMENT] = {"missing_supplement",
                                    "a debug file needs a supplementary file (.gnu_debugaltlink) "
                                    "that was not found, so lines and inlined frames are missing"},
    [WARNING_DEBUGINFOD_FAILED] = {"debuginfod_failed",
                                   "the --debuginfod server could not be reached or failed, so "
                                   "symbols may be missing"},
    [WARNING_UNREAD_PACKETS] = {"unread_packets", "data of kinds that are not read was skipped"},
    [WARNING_LOST_PACKETS] = {"lost_packets",
                              "the recorder lost packets or samples, perhaps to a full buffer"},
    [WARNING_LOST_STATE] = {"lost_state",
                            "a packet was dropped, because the packets that define its names or "
                            "its time are missing"},
    [WARNING_SKIPPED_FILE] = {"skipped_file", "a file that is no trace was skipped"},
    [WARNING_DAMAGED_ARCHIVE] =
        {"damaged_archive", "the archive is damaged or cut short; what could be read was kept"},
};

void warnings_add(Warnings *warnings, WarningKind kind, int64_t offset) {
  warnings_add_tally(warnings, kind, (WarningTally){1, offset});
}

void warnings_add_tally(Warnings *warnings, WarningKind kind, WarningTally added) {
  pthread_mutex_lock(&warnings->lock);
  WarningTally *tally = &warnings->tallies[kind];
  if (!tally->count || added.first_offset < tally->first_offset)
    tally->first_offset = added.first_offset;
  tally->count = saturating_add(tally->count, added.count);
  pthread_mutex_unlock(&warnings->lock);
}

WarningTally warnings_tally(Warnings *warnings, WarningKind kind) {
  pthread_mutex_lock(&warnings->lock);
  WarningTally tally = warnings->tallies[kind];
  pthread_mutex_unlock(&warnings->lock);
  return tally;
}

const char *warning_name(WarningKind kind) { return KINDS[kind].name; }

const char *warning_message(WarningKind kind) {
  static _Thread_local char text[128];
  if (KINDS[kind].message) return KINDS[kind].message;
  if (kind == WARNING_TOO_DEEP) {
    snprintf(text, sizeof text,
             "a record that nests more than %zu deep (--max-nesting) was skipped",
             max_nesting_depth());
  } else {
    snprintf(text, sizeof text,
             "a record over %s (--max-string-size), or a metadata value over 16 MiB, was skipped",
             format_size((int64_t)max_string_size()).text);
  }
  return text;
}

const char *warnings_describe(const Warnings *warnings, WarningKind kind) {
  static _Thread_local char text[128 + sizeof warnings->unread_kinds];
  if (kind != WARNING_UNREAD_PACKETS) return warning_message(kind);
  snprintf(text, sizeof text, "%s: %s", warning_message(kind), warnings->unread_kinds);
  return text;
}

bool warning_is_about_symbols(Text name) {
  static const WarningKind ABOUT_SYMBOLS[] = {WARNING_OTHER_BUILD, WARNING_AMBIGUOUS_BINARY,
                                              WARNING_MISSING_SUPPLEMENT,
                                              WARNING_DEBUGINFOD_FAILED};
  for (size_t i = 0; i < COUNT_OF(ABOUT_SYMBOLS); i++) {
    if (text_equal(name, text_of(warning_name(ABOUT_SYMBOLS[i])))) return true;
  }
  return false;
}
