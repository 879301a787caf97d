#include "formats/perfetto/file.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_EXTENSION = 1000, MAX_KINDS_LISTED = 10 };

static const char *const PACKET_NAMES[] = {
    [1] = "ftrace_events",
    [4] = "inode_file_map",
    [5] = "chrome_events",
    [7] = "sys_stats",
    [9] = "process_stats",
    [37] = "profile_packet",
    [38] = "battery",
    [39] = "android_log",
    [40] = "power_rails",
    [46] = "trigger",
    [47] = "packages_list",
    [48] = "chrome_benchmark_metadata",
    [49] = "perfetto_metatrace",
    [50] = "compressed_packets",
    [52] = "gpu_counter_event",
    [53] = "gpu_render_stage_event",
    [56] = "heap_graph",
    [57] = "graphics_frame_event",
    [62] = "vulkan_memory_event",
    [63] = "gpu_log",
    [64] = "deobfuscation_mapping",
    [65] = "vulkan_api_event",
    [67] = "cpu_info",
    [68] = "smaps_packet",
    [70] = "initial_display_state",
    [71] = "gpu_mem_total_event",
    [73] = "memory_tracker_snapshot",
    [74] = "streaming_allocation",
    [75] = "streaming_free",
    [76] = "frame_timeline_event",
    [77] = "android_energy_estimation_breakdown",
    [82] = "translation_table",
    [83] = "android_game_intervention_list",
    [84] = "statsd_atom",
    [86] = "android_system_property",
    [91] = "entity_state_residency",
    [95] = "etw_events",
    [99] = "v8_js_code",
    [100] = "v8_internal_code",
    [101] = "v8_wasm_code",
    [102] = "v8_reg_exp_code",
    [103] = "v8_code_move",
    [107] = "remote_clock_sync",
    [109] = "chrome_trigger",
    [110] = "pixel_modem_events",
    [111] = "pixel_modem_token_database",
    [113] = "clone_snapshot_trigger",
    [115] = "kernel_wakelock_data",
    [117] = "generic_kernel_task_state_event",
    [118] = "generic_kernel_cpu_freq_event",
    [119] = "cpu_per_uid_data",
    [120] = "generic_kernel_task_rename_event",
    [122] = "generic_kernel_process_tree",
    [123] = "user_list",
    [125] = "protovms",
    [127] = "android_aflags",
    [128] = "gpu_info",
    [129] = "generic_gpu_frequency_event",
    [130] = "interrupt_info",
    [131] = "art_process_metadata",
    [132] = "journald_event",
    [133] = "zstd_compressed_packets",
    [134] = "concurrent_session_event",
};

static const char *const EVENT_FIELD_NAMES[] = {
    [24] = "cc_scheduler_state",
    [29] = "chrome_latency_info",
    [32] = "chrome_frame_reporter",
    [39] = "chrome_application_state_info",
    [40] = "chrome_renderer_scheduler_state",
    [41] = "chrome_window_handle_event_info",
    [43] = "chrome_content_settings_event_info",
    [49] = "chrome_active_processes",
    [50] = "screenshot",
};

typedef struct {
  UnreadPlace place;
  uint32_t number;
  WarningTally tally;
} Unread;

Text perfetto_valid_text(const PerfettoFile *file, Text text, Buffer *scratch) {
  if (!text.size) return text;
  Text valid = repair_utf8(text, scratch, file->reading.warnings, file->offset);
  return buffer_check(scratch, file->reading.error) ? valid : TEXT("");
}

StringId perfetto_string(const PerfettoFile *file, Text text) {
  Buffer scratch = {0};
  StringId id = dictionary_string(builder_dictionary(file->reading.builder),
                                  perfetto_valid_text(file, text, &scratch), file->reading.error);
  buffer_free(&scratch);
  return id;
}

uint32_t perfetto_find_item(const PerfettoFile *file, Interner *keys, Text key, Buffer *items,
                            size_t size) {
  Error *error = file->reading.error;
  uint32_t id = interner_add(keys, key, error);
  return buffer_zero_extend(items, id * size) ? id : FAIL_MEMORY(error);
}

void perfetto_count_unread(PerfettoFile *file, UnreadPlace place, uint32_t number) {
  if (place == UNREAD_EVENT_FIELD && number > FIRST_EXTENSION) number = FIRST_EXTENSION;
  const uint32_t key[] = {place, number};
  uint32_t id =
      perfetto_find_item(file, &file->unread_kinds, KEY_OF(key), &file->unread, sizeof(Unread));
  if (!id) return;
  Unread *unread = BUFFER_ITEMS(Unread, &file->unread) + (id - 1);
  if (!unread->tally.count) *unread = (Unread){place, number, {.first_offset = file->offset}};
  unread->tally.count++;
}

static void add_field_name(Buffer *out, const char *const *names, size_t count, uint32_t number) {
  if (number < count && names[number]) {
    buffer_add(out, text_of(names[number]));
  } else {
    buffer_printf(out, "field %u", number);
  }
}

static void add_name(Buffer *out, const Unread *unread) {
  switch (unread->place) {
    case UNREAD_PACKET:
      add_field_name(out, PACKET_NAMES, COUNT_OF(PACKET_NAMES), unread->number);
      break;
    case UNREAD_EVENT_FIELD:
      buffer_add(out, TEXT("args in "));
      if (unread->number == FIRST_EXTENSION) {
        buffer_add(out, TEXT("extensions of track_event"));
      } else {
        add_field_name(out, EVENT_FIELD_NAMES, COUNT_OF(EVENT_FIELD_NAMES), unread->number);
      }
      break;
    case UNREAD_PROTO_ANNOTATION:
      buffer_add(out, TEXT("args in proto_value"));
      break;
    case UNREAD_MACHINE:
      buffer_add(out, TEXT("packets of other machines"));
      break;
    case UNREAD_FOLLOWERS:
      buffer_add(out, TEXT("follower_weights"));
      break;
  }
}

static int compare_counts(const void *a, const void *b) {
  WarningTally left = ((const Unread *)a)->tally;
  WarningTally right = ((const Unread *)b)->tally;
  if (left.count != right.count) return left.count > right.count ? -1 : 1;
  return (left.first_offset > right.first_offset) - (left.first_offset < right.first_offset);
}

void perfetto_report_unread(PerfettoFile *file) {
  Warnings *warnings = file->reading.warnings;
  Unread *kinds = BUFFER_ITEMS(Unread, &file->unread);
  size_t count = BUFFER_COUNT(Unread, &file->unread);
  if (!count) return;
  qsort(kinds, count, sizeof *kinds, compare_counts);
  Buffer list = {0};
  for (size_t i = 0; i < count; i++) {
    warnings_add_tally(warnings, WARNING_UNREAD_PACKETS, kinds[i].tally);
    if (i >= MAX_KINDS_LISTED) continue;
    if (i) buffer_add(&list, TEXT(", "));
    add_name(&list, &kinds[i]);
    buffer_printf(&list, " (%lld)", (long long)kinds[i].tally.count);
  }
  if (count > MAX_KINDS_LISTED) buffer_printf(&list, " and %zu more", count - MAX_KINDS_LISTED);
  if (buffer_check(&list, file->reading.error)) {
    snprintf(warnings->unread_kinds, sizeof warnings->unread_kinds, "%.*s", (int)list.size,
             list.data);
  }
  buffer_free(&list);
}

void perfetto_file_free(PerfettoFile *file) {
  interner_free(&file->unread_kinds);
  buffer_free(&file->unread);
}
