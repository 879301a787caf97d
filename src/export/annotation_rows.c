#include "export/annotation_rows.h"

#include "analysis/source/excerpt.h"
#include "export/annotation_listing.h"

// Writes the note and empties it.
static void put_note(JsonWriter *json, Buffer *note) {
  json_put_text(json, "note", note->size ? buffer_text(note) : NO_TEXT);
  json->out->failed |= note->failed;
  buffer_free(note);
}

static void put_function(const Annotation *annotation, const AnnotatedFunction *function,
                         JsonWriter *json) {
  static const char *const ACCURACIES[] = {
      [LINES_RECORDED] = "recorded", [LINES_ESTIMATED] = "estimated", [LINES_UNKNOWN] = "unknown"};
  const Profile *profile = &annotation->top.profile;
  const AnnotatedLine *hottest = hottest_line(function);
  json_begin_object(json, NULL);
  json_put_text(json, "name", function->frame.name);
  json_put_text(json, "file", function->frame.file);
  json_put_text(json, "module", function->frame.module);
  json_put_value(json, "start_line", id_value(function->frame.start_line));
  profile_put_amount(profile, json, "self", function->self);
  profile_put_amount(profile, json, "total", function->total);
  json_put_string(json, "lines", ACCURACIES[function->accuracy]);
  json_put_text(json, "hottest_file",
                interner_key(&annotation->texts.files, hottest ? hottest->file : 0));
  json_put_value(json, "hottest_line", id_value(hottest ? hottest->line : 0));
  Buffer note = {0};
  annotation_function_note(function, &note);
  put_note(json, &note);
  json_end_object(json);
}

static void put_file(const Annotation *annotation, uint32_t file, bool is_whole, JsonWriter *json) {
  static const char *const ORIGINS[] = {[FROM_TRACE] = "trace",
                                        [FROM_CODE_PATH] = "code_path",
                                        [FROM_RECORDED_PATH] = "recorded_path",
                                        [FROM_NOWHERE] = NULL};
  const SourceText *text = source_texts_at(&annotation->texts, file);
  json_begin_object(json, NULL);
  json_put_text(json, "file", interner_key(&annotation->texts.files, file));
  json_put_string(json, "origin", ORIGINS[text->origin]);
  json_put_text(json, "path", text->origin == FROM_NOWHERE ? NO_TEXT : buffer_text(&text->path));
  Buffer note = {0};
  annotation_file_note(annotation, file, &note);
  put_note(json, &note);
  if (is_whole) {
    json_begin_array(json, "text");
    for (int64_t line = 1; line <= source_text_line_count(text); line++)
      json_put_text(json, NULL, source_text_line(text, line));
    json_end_array(json);
  }
  json_end_object(json);
}

static void write_summary(const Annotation *annotation, bool has_whole_files, Buffer *out) {
  JsonWriter json = json_writer(out);
  profile_summary_json(&annotation->top.profile, &json);
  json_put_int(&json, "function_count", (int64_t)annotation->unlimited);
  json_begin_array(&json, "functions");
  for (size_t i = 0; i < annotation_count(annotation); i++)
    put_function(annotation, annotation_at(annotation, i), &json);
  json_end_array(&json);
  json_begin_array(&json, "files");
  for (uint32_t file = 1; file <= interner_count(&annotation->texts.files); file++)
    put_file(annotation, file, has_whole_files, &json);
  json_end_array(&json);
}

static void write_rows(const Annotation *annotation, size_t index, RowWriter *writer, Buffer *out) {
  const Profile *profile = &annotation->top.profile;
  const AnnotatedFunction *function = annotation_at(annotation, index);
  for (Excerpt excerpt = excerpt_of(annotation, function); excerpt_next(&excerpt);) {
    const AnnotatedLine *line = &excerpt.line;
    uint32_t file = line->line ? line->file : function->file;
    const Value cells[] = {text_value(function->frame.name),
                           text_value(interner_key(&annotation->texts.files, file)),
                           id_value(line->line),
                           profile_value(profile, line->self),
                           profile_value(profile, line->total),
                           text_value(excerpt.text),
                           integer_value((int64_t)index)};
    rows_write(writer, cells, COUNT_OF(cells), out);
  }
}

bool annotation_write(const Annotation *annotation, const AnnotationOutput *output, Buffer *out,
                      Error *error) {
  if (output->format == ROWS_TABLE) {
    annotation_listing(annotation, output->terminal_width, out);
    return buffer_check(out, error);
  }
  const Value header[] = {string_value("name"),          string_value("file"),
                          string_value("line"),          string_value("self"),
                          string_value("total"),         string_value("text"),
                          string_value("function_index")};
  Buffer summary = {0};
  if (output->format == ROWS_JSON) write_summary(annotation, output->has_whole_files, &summary);
  RowWriter writer = {output->format, .members = buffer_text(&summary)};
  rows_write(&writer, header, COUNT_OF(header), out);
  for (size_t i = 0; i < annotation_count(annotation); i++) write_rows(annotation, i, &writer, out);
  rows_finish(&writer, NULL, out);
  rows_free(&writer);
  bool ok = buffer_check(&summary, error) && buffer_check(out, error);
  buffer_free(&summary);
  return ok;
}
