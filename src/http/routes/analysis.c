#include "analysis/flame.h"
#include "analysis/memory.h"
#include "analysis/presets.h"
#include "base/escape.h"
#include "export/top_rows.h"
#include "http/routes/routes.h"

// Sends `body` unless something failed.
static bool finish(Request *request, const char *type, Buffer *body, Error *error) {
  bool ok = !error_occurred(error) && reply_buffer(request, MHD_HTTP_OK, type, body, error);
  buffer_free(body);
  return ok;
}

bool route_top(Request *request, Error *error) {
  Top top = {0};
  Buffer body = {0};
  RowFormat format;
  const char *type = NULL;
  if (request_row_format(request, &format, &type, error) &&
      request_prepare_analysis(request, FOR_TOP, error) &&
      top_build(&top, &request->analysis, error)) {
    top_write(&top, format, true, &body, error);
  }
  top_free(&top);
  return finish(request, type, &body, error);
}

static void add_member(Buffer *json, const char *key, Value value) {
  buffer_printf(json, ",\"%s\":", key);
  escape_json_value(json, value);
}

static void add_box(const Flame *flame, const Box *box, Buffer *json) {
  const Profile *profile = &flame->profile;
  Frame frame = box->item ? item_frame(&flame->tree.items, box->item) : (Frame){0};
  buffer_printf(json, "{\"id\":\"%u.%u\",\"depth\":%u", box->node, box->depth, box->depth);
  add_member(json, "name", text_value(frame.name));
  if (frame.file.data) add_member(json, "file", text_value(frame.file));
  if (frame.module.data) add_member(json, "module", text_value(frame.module));
  if (frame.line || frame.start_line) {
    add_member(json, "line", integer_value(frame.line ? frame.line : frame.start_line));
  }
  add_member(json, "weight", profile_value(profile, box->weight));
  add_member(json, "self", profile_value(profile, box->sides[NEW].self));
  add_member(json, "total", profile_value(profile, box->sides[NEW].total));
  if (box->sides[NEW].count) add_member(json, "count", integer_value(box->sides[NEW].count));
  if (box->folded_count) {
    add_member(json, "folded", profile_value(profile, box->folded[NEW]));
    add_member(json, "folded_weight", profile_value(profile, box->folded_weight));
    add_member(json, "folded_count", integer_value(box->folded_count));
  }
  if (profile->side_count > BASE) {
    add_member(json, "base_self", profile_value(profile, box->sides[BASE].self));
    add_member(json, "base_total", profile_value(profile, box->sides[BASE].total));
    add_member(json, "change",
               profile_value(profile, box->sides[NEW].total - box->sides[BASE].total));
  }
  buffer_add(json, box->matches ? TEXT(",\"matches\":true}") : TEXT("}"));
}

bool route_flame_graph(Request *request, Error *error) {
  Flame flame = {0};
  Buffer json = {0};
  if (request_prepare_analysis(request, FOR_FLAME_GRAPH, error) &&
      flame_build(&flame, &request->analysis, error)) {
    buffer_add_char(&json, '{');
    profile_summary_json(&flame.profile, &json);
    buffer_printf(&json, "\"zoomed\":%zu", flame.zoomed);
    if (selection_has(&request->selection, MATCH_SEARCH)) {
      add_member(&json, "matched", profile_value(&flame.profile, flame.matched));
    }
    buffer_add(&json, TEXT(",\"boxes\":["));
    for (size_t i = 0; i < BUFFER_COUNT(Box, &flame.boxes); i++) {
      buffer_add(&json, i ? TEXT(",\n") : TEXT("\n"));
      add_box(&flame, BUFFER_ITEMS(Box, &flame.boxes) + i, &json);
    }
    buffer_add(&json, TEXT("]}\n"));
  }
  flame_free(&flame);
  return finish(request, JSON_TYPE, &json, error);
}

// Without recorded frees nothing is known to be live.
static void add_curve(const Buffer *curve, MemoryPeak peak, bool has_frees, Buffer *json) {
  if (has_frees && peak.ts != NO_TIME) {
    buffer_printf(json, "{\"peak\":{\"ts\":\"%lld\",\"live\":%lld}", (long long)peak.ts,
                  (long long)peak.live);
  } else {
    buffer_add(json, TEXT("{\"peak\":null"));
  }
  buffer_add(json, TEXT(",\"points\":["));
  for (size_t i = 0; i < BUFFER_COUNT(MemoryPoint, curve); i++) {
    const MemoryPoint *point = BUFFER_ITEMS(MemoryPoint, curve) + i;
    buffer_printf(json, "%s\n{\"ts\":\"%lld\"", i ? "," : "", (long long)point->ts);
    add_member(json, "allocated", integer_value(point->allocated));
    add_member(json, "live", has_frees ? integer_value(point->live) : NULL_VALUE);
    add_member(json, "min", has_frees ? integer_value(point->lowest) : NULL_VALUE);
    add_member(json, "max", has_frees ? integer_value(point->highest) : NULL_VALUE);
    buffer_add_char(json, '}');
  }
  buffer_add(json, TEXT("]}\n"));
}

bool route_memory(Request *request, Error *error) {
  Scope scope = {0};
  Buffer curve = {0};
  Buffer json = {0};
  MemoryPeak peak;
  int64_t has_frees;
  if (request_prepare_analysis(request, FOR_CURVE, error) &&
      scope_open(&scope, &request->analysis, request->trace, NO_TEXT, error) &&
      db_get_integer(request->trace->db, "SELECT 1 FROM metrics WHERE name = 'live_bytes'",
                     &has_frees, error) &&
      memory_over_time(&scope, true, &curve, &peak, error)) {
    add_curve(&curve, peak, has_frees, &json);
  }
  buffer_free(&curve);
  scope_free(&scope);
  return finish(request, JSON_TYPE, &json, error);
}

bool route_presets(Request *request, Error *error) {
  Interner names = {0};
  Buffer description = {0};
  Buffer json = {0};
  buffer_add(&json, TEXT("{\"presets\":["));
  presets_list(&names, error);
  for (uint32_t id = 1; id <= interner_count(&names); id++) {
    description.size = 0;
    if (!preset_describe(interner_key(&names, id), &description, error)) break;
    buffer_add(&json, id > 1 ? TEXT(",\n{\"name\":") : TEXT("\n{\"name\":"));
    escape_json(&json, interner_key(&names, id));
    add_member(&json, "description", text_value(buffer_text(&description)));
    buffer_add_char(&json, '}');
  }
  buffer_add(&json, TEXT("]}\n"));
  interner_free(&names);
  buffer_free(&description);
  return finish(request, JSON_TYPE, &json, error);
}
