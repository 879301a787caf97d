// The spool has two texts for each trace: its JSON object, and its failure or NO_TEXT.
#include "multi/outcomes.h"

static void describe(const TraceJob *job, Text summary, Buffer *out) {
  const Entry *entry = &job->entry;
  JsonWriter json = json_writer(out);
  json_begin_object(&json, NULL);
  json_put_string(&json, "id", *entry->id.text ? entry->id.text : NULL);
  json_put_string(&json, "name", entry->name);
  json_put_string(&json, "recorded", entry->serial ? entry_recorded(entry).text : NULL);
  tags_put_json(&entry->tags, &json, "tags");
  if (error_occurred(&job->failure)) {
    json_put_error(&json, "error", &job->failure);
  } else {
    json_put_value(&json, "error", NULL_VALUE);
    json_put_members(&json, summary);
  }
  json_end_object(&json);
}

static bool check_spool(const Outcomes *outcomes, Error *error) {
  return !error_occurred(&outcomes->spool_failure) || FAIL_WITH(error, &outcomes->spool_failure);
}

bool outcomes_add(Outcomes *outcomes, const TraceSet *set, const TraceJob *job, Text summary,
                  Error *error) {
  Spool *spool = &outcomes->spool;
  spool->directory = store_work_directory(set->store);
  spool->error = &outcomes->spool_failure;
  bool has_failed = error_occurred(&job->failure);
  Buffer text = {0};
  describe(job, summary, &text);
  spool_put_text(spool, buffer_text(&text));
  text.size = 0;
  // A message about an input, or about a removed trace, names it already.
  if (job->entry.serial) buffer_printf(&text, "%s (%s): ", job->entry.name, job->entry.id.text);
  buffer_add(&text, text_of(job->failure.message));
  spool_put_text(spool, has_failed ? buffer_text(&text) : NO_TEXT);
  outcomes->count++;
  outcomes->failed += has_failed;
  bool ok = buffer_check(&text, error) && check_spool(outcomes, error);
  buffer_free(&text);
  return ok;
}

static SpoolCursor read_all(const Outcomes *outcomes) {
  return spool_read(&outcomes->spool, (SpoolPart){0, spool_position(&outcomes->spool)});
}

bool outcomes_put_json(const Outcomes *outcomes, JsonWriter *json, Output *output, Error *error) {
  SpoolCursor cursor = read_all(outcomes);
  bool ok = true;
  json_begin_array(json, "traces");
  while (ok && spool_has_more(&cursor)) {
    json_break_line(json);
    json_put_raw(json, NULL, spool_get_text(&cursor));
    spool_get_text(&cursor);
    ok = check_spool(outcomes, error) && (!output || output_flush_if_full(output, error));
  }
  json_end_array(json);
  spool_cursor_free(&cursor);
  return ok;
}

bool outcomes_visit_failures(const Outcomes *outcomes, FailureVisitor visit, void *context,
                             Error *error) {
  SpoolCursor cursor = read_all(outcomes);
  bool ok = true;
  while (ok && outcomes->failed && spool_has_more(&cursor)) {
    spool_get_text(&cursor);
    Text message = spool_get_text(&cursor);
    ok = !message.data || visit(context, message, error);
  }
  spool_cursor_free(&cursor);
  return ok && check_spool(outcomes, error);
}

static bool fail_with_first(void *context, Text message, Error *error) {
  const Outcomes *outcomes = context;
  return FAIL(error, ERROR_BAD_INPUT, "%zu of %zu traces failed, such as %s", outcomes->failed,
              outcomes->count, message.data);
}

bool outcomes_check(const Outcomes *outcomes, Error *error) {
  return outcomes_visit_failures(outcomes, fail_with_first, (void *)outcomes, error);
}

void outcomes_free(Outcomes *outcomes) {
  spool_free(&outcomes->spool);
  *outcomes = (Outcomes){0};
}
