// The routes for top, flame graphs, the memory curve and presets. docs/http.md describes their
// replies.
#include <stdio.h>

#include "analysis/flame.h"
#include "analysis/memory.h"
#include "analysis/presets.h"
#include "base/json_writer.h"
#include "export/top_rows.h"
#include "http/routes/routes.h"

// Sends `body` unless something failed, and frees it.
static bool finish(Request *request, unsigned status, const char *type, Buffer *body,
                   Error *error) {
  bool ok = !error_occurred(error) && reply_buffer(request, status, type, body, error);
  buffer_free(body);
  return ok;
}

// Closes the array and the object that each JSON reply here ends with.
static void end_list_reply(JsonWriter *json) {
  json_end_array(json);
  json_end_object(json);
  buffer_add_char(json->out, '\n');
}

bool read_top_output(const Request *request, TopOutput *output, const char **type, Error *error) {
  *output = (TopOutput){.summarize = true};
  return request_row_format(request, &output->format, type, error) &&
         gate_init(&output->gate, request_parameter(request, "fail_above"),
                   request_parameter(request, "min_share"), request_parameter(request, "base"),
                   error);
}

unsigned write_top(const Request *request, const AnalysisRequest *analysis, TopOutput *output,
                   Buffer *body, Error *error) {
  Top top = {0};
  Gate *gate = &output->gate;
  flame_cache_drop_large(request->service->flames);
  bool ok = top_build(&top, analysis, error) &&
            (!gate->is_on || gate_judge(gate, &top, &request->base_entry, error)) &&
            top_write(&top, output, body, error);
  top_free(&top);
  // No error has the status 412, so a client can tell a failed gate from a failed request.
  return !ok ? 0 : gate_has_failed(gate) ? MHD_HTTP_PRECONDITION_FAILED : MHD_HTTP_OK;
}

bool route_top(Request *request, Error *error) {
  TopOutput output;
  const char *type;
  if (!read_top_output(request, &output, &type, error) ||
      !request_prepare_analysis(request, FOR_TOP, error)) {
    return false;
  }
  Buffer body = {0};
  unsigned status = write_top(request, &request->analysis, &output, &body, error);
  return finish(request, status, type, &body, error);
}

static void put_box_id(JsonWriter *json, const char *key, const Box *box) {
  char id[sizeof "4294967295.4294967295"];
  snprintf(id, sizeof id, "%u.%u", box->node, box->depth);
  json_put_string(json, key, id);
}

static void put_box(const Flame *flame, const Box *box, JsonWriter *json) {
  const Profile *profile = &flame->profile;
  Frame frame = box->item ? item_frame(&flame->tree.items, box->item) : (Frame){0};
  json_begin_object(json, NULL);
  put_box_id(json, "id", box);
  json_put_int(json, "depth", box->depth);
  json_put_text(json, "name", frame.name);
  if (frame.file.data) json_put_text(json, "file", frame.file);
  if (frame.module.data) json_put_text(json, "module", frame.module);
  if (frame.line || frame.start_line) {
    json_put_int(json, "line", frame.line ? frame.line : frame.start_line);
  }
  if (frame.start_column) json_put_int(json, "start_column", frame.start_column);
  profile_put_amount(profile, json, "weight", box->weight);
  profile_put_amount(profile, json, "self", box->sides[NEW].self);
  profile_put_amount(profile, json, "total", box->sides[NEW].total);
  if (box->sides[NEW].count) json_put_int(json, "count", box->sides[NEW].count);
  if (box->folded_count) {
    profile_put_amount(profile, json, "folded", box->folded[NEW]);
    profile_put_amount(profile, json, "folded_weight", box->folded_weight);
    json_put_int(json, "folded_count", box->folded_count);
  }
  if (profile->side_count > BASE) {
    profile_put_amount(profile, json, "base_self", box->sides[BASE].self);
    profile_put_amount(profile, json, "base_total", box->sides[BASE].total);
    profile_put_amount(profile, json, "change", box->sides[NEW].total - box->sides[BASE].total);
  }
  if (box->matches) json_put_bool(json, "matches", true);
  json_end_object(json);
}

void write_flame_graph(const Flame *flame, const Selection *selection, Buffer *body) {
  JsonWriter json = json_writer(body);
  json_begin_object(&json, NULL);
  profile_summary_json(&flame->profile, &json);
  json_put_int(&json, "zoomed", (int64_t)flame->zoomed);
  if (selection_has(selection, MATCH_SEARCH)) {
    profile_put_amount(&flame->profile, &json, "matched", flame->matched[NEW]);
    if (flame->profile.side_count > BASE)
      profile_put_amount(&flame->profile, &json, "base_matched", flame->matched[BASE]);
    if (flame->match.depth) put_box_id(&json, "match", &flame->match);
  }
  json_begin_array(&json, "boxes");
  for (size_t i = 0; i < BUFFER_COUNT(Box, &flame->boxes); i++) {
    json_break_line(&json);
    put_box(flame, BUFFER_ITEMS(Box, &flame->boxes) + i, &json);
  }
  end_list_reply(&json);
}

bool route_flame_graph(Request *request, Error *error) {
  if (!request_prepare_analysis(request, FOR_FLAME_GRAPH, error)) return false;
  Buffer body = {0};
  CachedFlame *cached = flame_cache_take(request->service->flames, &request->analysis, error);
  if (cached) write_flame_graph(&cached->flame, &request->selection, &body);
  flame_cache_give_back(request->service->flames, cached);
  return finish(request, MHD_HTTP_OK, JSON_TYPE, &body, error);
}

// If the trace records no frees, live bytes are unknown and are written as null.
static void write_memory_curve(const Buffer *curve, MemoryPeak peak, bool has_frees,
                               const Unmatched *unmatched, Buffer *body) {
  JsonWriter json = json_writer(body);
  json_begin_object(&json, NULL);
  unmatched_put(unmatched, &json);
  if (has_frees && peak.ts != NO_TIME) {
    json_begin_object(&json, "peak");
    json_put_int_as_string(&json, "ts", peak.ts);
    json_put_int(&json, "live", peak.live);
    json_end_object(&json);
  } else {
    json_put_value(&json, "peak", NULL_VALUE);
  }
  json_begin_array(&json, "points");
  for (size_t i = 0; i < BUFFER_COUNT(MemoryPoint, curve); i++) {
    const MemoryPoint *point = BUFFER_ITEMS(MemoryPoint, curve) + i;
    json_break_line(&json);
    json_begin_object(&json, NULL);
    json_put_int_as_string(&json, "ts", point->ts);
    json_put_int(&json, "allocated", point->allocated);
    json_put_value(&json, "live", has_frees ? integer_value(point->live) : NULL_VALUE);
    json_put_value(&json, "min", has_frees ? integer_value(point->lowest) : NULL_VALUE);
    json_put_value(&json, "max", has_frees ? integer_value(point->highest) : NULL_VALUE);
    json_end_object(&json);
  }
  end_list_reply(&json);
}

bool route_memory(Request *request, Error *error) {
  Scope scope = {0};
  Buffer curve = {0};
  Buffer body = {0};
  MemoryPeak peak;
  Unmatched unmatched = {0};
  int64_t has_frees;
  if (request_prepare_analysis(request, FOR_CURVE, error) &&
      scope_open(&scope, &request->analysis, request->trace, NO_TEXT, error) &&
      db_get_integer(request->trace->db, "SELECT 1 FROM metrics WHERE name = 'live_bytes'",
                     &has_frees, error) &&
      unmatched_add(&unmatched, &scope, false, error) &&
      memory_over_time(&scope, true, &curve, &peak, error)) {
    write_memory_curve(&curve, peak, has_frees, &unmatched, &body);
  }
  buffer_free(&curve);
  scope_free(&scope);
  return finish(request, MHD_HTTP_OK, JSON_TYPE, &body, error);
}

bool route_presets(Request *request, Error *error) {
  Interner names = {0};
  Buffer description = {0};
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  json_begin_object(&json, NULL);
  json_begin_array(&json, "presets");
  presets_list(&names, error);
  for (uint32_t id = 1; id <= interner_count(&names); id++) {
    description.size = 0;
    if (!preset_describe(interner_key(&names, id), &description, error)) break;
    json_break_line(&json);
    json_begin_object(&json, NULL);
    json_put_text(&json, "name", interner_key(&names, id));
    json_put_text(&json, "description", buffer_text(&description));
    json_end_object(&json);
  }
  end_list_reply(&json);
  interner_free(&names);
  buffer_free(&description);
  return finish(request, MHD_HTTP_OK, JSON_TYPE, &body, error);
}
