#include "fleet/copied_tables.h"

const CopiedTable COPIED_TABLES[COPIED_TABLE_COUNT] = {
    {"sources", "#ttiiti", "id, name, format, clock_shift, has_stacks, label, clock_base",
     TABLE_sources},
    {"processes", "#ttiti", "id, CAST(pid AS TEXT), name, source_id, labels, sort_index",
     TABLE_processes},
    {"threads", "#ttii", "id, CAST(tid AS TEXT), name, process_id, sort_index", TABLE_threads},
    {"tracks", "#ttiiiiii",
     "id, kind, name, thread_id, process_id, overflow_of, event_count, max_depth, source_id",
     TABLE_tracks},
    {"warnings", "tiiti", "kind, count, first_offset, message, source_id", TABLE_warnings},
    {"function_totals", "ifmnn", "source_id, function_id, metric_id, self, total",
     TABLE_function_totals},
    {"call_edges", "iffmn", "source_id, caller_id, callee_id, metric_id, value", TABLE_call_edges},
    {"line_totals", "irmii", "source_id, frame_id, metric_id, self, in_calls", TABLE_line_totals},
    {"metadata", "itt", .columns = "source_id, key, CAST(value AS TEXT)"},
    {"slices", "#iiittiiisit",
     .columns = "id, ts, dur, self_dur, name, category, track_id, depth, parent_id, stack_id,"
                " unfinished, args"},
    {"counters", "#iin", .columns = "id, ts, track_id, value"},
    {"flows", "#ii", .columns = "id, slice_out, slice_in"},
    {"samples", "#iismnt", .columns = "id, ts, thread_id, stack_id, metric_id, value, labels"},
    {"allocations", "#iisiits",
     .columns = "id, ts, thread_id, stack_id, bytes, address, heap, origin_stack_id"},
};
