#include "formats/callgrind/totals.h"

#include "base/digraph.h"
#include "base/id_array.h"

typedef struct {
  const CallgrindCosts *costs;
  Builder *builder;
  Error *error;
  // Id arrays.
  Buffer function_frames;
  Buffer line_frames;
  Buffer site_edges;
  PairTable edges;  // pairs of caller and callee
  Digraph graph;
} Writer;

// The sums of one event.
typedef struct {
  CallgrindEvent event;
  const EventSums *read;
  int64_t whole;
  Buffer by_edge;
  Buffer in_calls;  // by line
  // By function.
  Buffer self;
  Buffer out_of_cycle;  // the cost of the calls from which there is no way back
  Buffer total;
} Totals;

static Pair place_of_line(const CallgrindCosts *costs, uint32_t line) {
  return pair_table_get(&costs->places.table, pair_table_get(&costs->lines.table, line).first);
}

static FrameId frame_of(const Writer *writer, uint32_t function) {
  return id_array_get(&writer->function_frames, function);
}

static bool add_function_frames(Writer *writer) {
  const CallgrindCosts *costs = writer->costs;
  const Interner *strings = &builder_dictionary(writer->builder)->strings;
  Buffer copy = {0};  // since adding a frame may move the dictionary's strings
  for (uint32_t id = 1; id <= pair_table_count(&costs->functions.table); id++) {
    Pair function = pair_table_get(&costs->functions.table, id);
    Pair origin = pair_table_get(&costs->origins.table, function.second);
    Text name = interner_key(strings, function.first);
    Text module = interner_key(strings, origin.second);
    Text file = interner_key(strings, origin.first);
    copy.size = 0;
    if (!buffer_add(&copy, name) || !buffer_add(&copy, module) || !buffer_add(&copy, file)) break;
    Frame frame = {.name = {copy.data, name.size},
                   .module = {copy.data + name.size, module.size},
                   .file = {copy.data + name.size + module.size, file.size}};
    id_array_set(&writer->function_frames, id, reading_frame(costs->reading, &frame));
  }
  buffer_check(&copy, writer->error);
  buffer_free(&copy);
  return buffer_check(&writer->function_frames, writer->error) && !error_occurred(writer->error);
}

static bool add_line_frames(Writer *writer) {
  const CallgrindCosts *costs = writer->costs;
  for (uint32_t line = 1; line <= pair_table_count(&costs->lines.table); line++) {
    if (!builder_check_cancel(writer->builder, writer->error)) return false;
    Pair place = place_of_line(costs, line);
    Pair origin = pair_table_get(&costs->origins.table,
                                 pair_table_get(&costs->functions.table, place.first).second);
    FrameId frame = frame_of(writer, place.first);
    // A line of an unknown file must not pass for one of the function's own file.
    uint32_t number =
        place.second || !origin.first ? pair_table_get(&costs->lines.table, line).second : 0;
    if (number) {
      frame = dictionary_frame_in_file(builder_dictionary(writer->builder), frame,
                                       place.second == origin.first ? 0 : place.second, number,
                                       writer->error);
    }
    id_array_set(&writer->line_frames, line, frame);
  }
  return buffer_check(&writer->line_frames, writer->error);
}

static bool link_functions(Writer *writer) {
  const CallgrindCosts *costs = writer->costs;
  for (uint32_t id = 1; id <= pair_table_count(&costs->sites.table); id++) {
    Pair site = pair_table_get(&costs->sites.table, id);
    Pair edge = {place_of_line(costs, site.first).first, site.second};
    id_array_set(&writer->site_edges, id, pair_table_add(&writer->edges, edge, writer->error));
  }
  return buffer_check(&writer->site_edges, writer->error) && !error_occurred(writer->error) &&
         digraph_build(&writer->graph, pair_table_count(&costs->functions.table) + (size_t)1,
                       BUFFER_ITEMS(Pair, &writer->edges.pairs), pair_table_count(&writer->edges),
                       writer->error);
}

static void add_up(const Writer *writer, Totals *totals) {
  const CallgrindCosts *costs = writer->costs;
  const Digraph *graph = &writer->graph;
  Error *error = writer->error;
  for (uint32_t line = 1; line < BUFFER_COUNT(int64_t, &totals->read->by_line); line++) {
    int64_t cost = sum_at(&totals->read->by_line, line);
    add_to_sum(&totals->self, place_of_line(costs, line).first, cost, error);
    totals->whole = saturating_add(totals->whole, max_int64(cost, 0));
  }
  for (uint32_t site = 1; site < BUFFER_COUNT(int64_t, &totals->read->by_site); site++) {
    int64_t cost = sum_at(&totals->read->by_site, site);
    uint32_t id = id_array_get(&writer->site_edges, site);
    Pair edge = pair_table_get(&writer->edges, id);
    add_to_sum(&totals->by_edge, id, cost, error);
    add_to_sum(&totals->in_calls, pair_table_get(&costs->sites.table, site).first, cost, error);
    if (digraph_component(graph, edge.first) != digraph_component(graph, edge.second)) {
      add_to_sum(&totals->out_of_cycle, edge.first, cost, error);
    }
  }
}

// What certainly counts towards a function's total, and counts once in that of its cycle.
static int64_t own_part(const Totals *totals, uint32_t function) {
  return saturating_add(sum_at(&totals->self, function), sum_at(&totals->out_of_cycle, function));
}

static void find_function_totals(const Writer *writer, Totals *totals) {
  const Digraph *graph = &writer->graph;
  Buffer cycles = {0};
  for (uint32_t id = 1; id < graph->node_count; id++) {
    add_to_sum(&cycles, digraph_component(graph, id), own_part(totals, id), writer->error);
  }
  for (uint32_t id = 1; id < graph->node_count; id++) {
    int64_t total = max_int64(sum_at(&totals->read->outermost, id), own_part(totals, id));
    total = min_int64(total, sum_at(&cycles, digraph_component(graph, id)));
    add_to_sum(&totals->total, id, min_int64(total, totals->whole), writer->error);
  }
  buffer_free(&cycles);
}

static int64_t scaled(const Totals *totals, int64_t cost) {
  return saturating_multiply(cost, totals->event.factor);
}

static void store_functions(const Writer *writer, const Totals *totals) {
  for (uint32_t id = 1; id < writer->graph.node_count; id++) {
    int64_t self = sum_at(&totals->self, id);
    int64_t total = sum_at(&totals->total, id);
    if (!self && !total) continue;
    builder_function_total(writer->builder, frame_of(writer, id), totals->event.metric,
                           scaled(totals, self), scaled(totals, total), writer->error);
  }
}

static void store_edges(const Writer *writer, const Totals *totals) {
  for (uint32_t id = 1; id < BUFFER_COUNT(int64_t, &totals->by_edge); id++) {
    Pair edge = pair_table_get(&writer->edges, id);
    int64_t cost = min_int64(sum_at(&totals->by_edge, id), sum_at(&totals->total, edge.first));
    // A cut file may lack the callee's own costs.
    int64_t of_callee = sum_at(&totals->total, edge.second);
    if (of_callee) cost = min_int64(cost, of_callee);
    if (!cost) continue;
    builder_call_edge(writer->builder, frame_of(writer, edge.first), frame_of(writer, edge.second),
                      totals->event.metric, scaled(totals, cost), writer->error);
  }
}

static void store_lines(const Writer *writer, const Totals *totals) {
  for (uint32_t line = 1; line <= pair_table_count(&writer->costs->lines.table); line++) {
    int64_t self = sum_at(&totals->read->by_line, line);
    int64_t in_calls = sum_at(&totals->in_calls, line);
    if (in_calls > 0) {
      int64_t total = sum_at(&totals->total, place_of_line(writer->costs, line).first);
      in_calls = min_int64(in_calls, max_int64(saturating_subtract(total, self), 0));
    }
    if (!self && !in_calls) continue;
    builder_line_total(writer->builder, id_array_get(&writer->line_frames, line),
                       totals->event.metric, scaled(totals, self), scaled(totals, in_calls),
                       writer->error);
  }
}

static bool store_event(const Writer *writer, CallgrindEvent event, const EventSums *read) {
  Totals totals = {event, .read = read};
  add_up(writer, &totals);
  find_function_totals(writer, &totals);
  store_functions(writer, &totals);
  store_edges(writer, &totals);
  store_lines(writer, &totals);
  BUFFERS_FREE(&totals.by_edge, &totals.in_calls, &totals.self, &totals.out_of_cycle,
               &totals.total);
  return builder_check_cancel(writer->builder, writer->error);
}

static void store_call_counts(const Writer *writer) {
  const CallgrindCosts *costs = writer->costs;
  Error *error = writer->error;
  MetricId metric = reading_metric(costs->reading, "calls", "count");
  Buffer by_edge = {0};
  Buffer by_callee = {0};
  for (uint32_t site = 1; site <= pair_table_count(&costs->sites.table); site++) {
    int64_t count = sum_at(&costs->call_counts, site);
    add_to_sum(&by_edge, id_array_get(&writer->site_edges, site), count, error);
    add_to_sum(&by_callee, pair_table_get(&costs->sites.table, site).second, count, error);
  }
  for (uint32_t id = 1; id < BUFFER_COUNT(int64_t, &by_callee); id++) {
    int64_t count = sum_at(&by_callee, id);
    if (count) builder_function_count(writer->builder, frame_of(writer, id), metric, count, error);
  }
  for (uint32_t id = 1; id < BUFFER_COUNT(int64_t, &by_edge); id++) {
    Pair edge = pair_table_get(&writer->edges, id);
    if (!sum_at(&by_edge, id)) continue;
    builder_call_edge(writer->builder, frame_of(writer, edge.first), frame_of(writer, edge.second),
                      metric, sum_at(&by_edge, id), error);
  }
  BUFFERS_FREE(&by_edge, &by_callee);
}

bool callgrind_store_totals(const CallgrindCosts *costs, const CallgrindHeader *header) {
  const Reading *reading = costs->reading;
  Metrics *metrics = builder_metrics(reading->builder);
  Writer writer = {costs, reading->builder, .error = reading->error};
  bool ok = add_function_frames(&writer) && add_line_frames(&writer) && link_functions(&writer);
  for (size_t i = 0; ok && i < header->event_count; i++) {
    CallgrindEvent event = callgrind_header_add_metric(header, i);
    if (!i) metrics->preferred = event.metric;
    ok = store_event(&writer, event, &costs->events[i]);
  }
  // An event of the file's own may have taken the name.
  if (ok && costs->call_counts.size && !interner_find(&metrics->names, TEXT("calls"))) {
    store_call_counts(&writer);
  }
  BUFFERS_FREE(&writer.function_frames, &writer.line_frames, &writer.site_edges);
  pair_table_free(&writer.edges);
  digraph_free(&writer.graph);
  return !error_occurred(reading->error);
}
