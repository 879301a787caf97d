#include "base/log.h"
#include "cli/command_input.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/operands.h"
#include "export/annotation_listing.h"
#include "export/annotation_rows.h"

static bool reads_only_own_files(const Options *options, Store *store) {
  for (size_t i = 0; i < options->operand_count; i++) {
    if (!operand_is_own_file(store, options->operands[i])) return false;
  }
  return true;
}

// Logs the note about `subject`, if there is one, and empties it.
static void log_note(Text subject, Buffer *note) {
  if (note->size && buffer_pad(note))
    log_line("%.*s: %s", (int)min_size(subject.size, 200), subject.data, note->data);
  note->size = 0;
}

// A listing and JSON have their notes in them. Other rows have no place for those.
static void log_notes(const Options *options, const Annotation *annotation) {
  const Profile *profile = &annotation->top.profile;
  Buffer note = {0};
  if (options->format != ROWS_TABLE && options->format != ROWS_JSON) {
    for (size_t i = 0; i < annotation_count(annotation); i++) {
      annotation_function_note(annotation_at(annotation, i), &note);
      log_note(annotation_at(annotation, i)->frame.name, &note);
    }
    for (uint32_t file = 1; file <= interner_count(&annotation->texts.files); file++) {
      annotation_file_note(annotation, file, &note);
      log_note(interner_key(&annotation->texts.files, file), &note);
    }
  }
  bool is_limited = annotation->unlimited > annotation_count(annotation);
  if (options->format == ROWS_TABLE || profile->has_frame_filters || is_limited) {
    profile_summary_text(profile, &note);
    if (is_limited) {
      buffer_printf(&note, "; %zu of %zu functions shown", annotation_count(annotation),
                    annotation->unlimited);
    }
    if (buffer_pad(&note)) log_line("%s", note.data);
  }
  unmatched_log(&profile->unmatched);
  buffer_free(&note);
}

static bool check_has_match(const Annotation *annotation, Error *error) {
  const Profile *profile = &annotation->top.profile;
  Text search = selection_value(&annotation->selection, MATCH_SEARCH, 0);
  return annotation_count(annotation) ||
         (unmatched_check(&profile->unmatched, error) &&
          FAIL(error, ERROR_NOT_FOUND,
               "no function that matches '%.*s' has any %s in the selection",
               (int)min_size(search.size, 200), search.data, profile_metric(profile)->name));
}

static bool annotate(const Options *options, const CommandInput *input, Error *error) {
  const char *path = input->entry.path.text;
  Path directory = path_format("%.*s.", (int)(path_base_name(path) - path), path);
  SourcePlaces places = {&options->server.code_paths, reads_only_own_files(options, input->store),
                         options->operand_count == 1 ? directory.text : NULL};
  AnnotationOutput output = {options->format, .terminal_width = console_width()};
  Annotation annotation;
  Buffer out = {0};
  bool ok = annotation_build(&annotation, &input->analysis, &places, error) &&
            check_has_match(&annotation, error) &&
            annotation_write(&annotation, &output, &out, error) && console_flush(&out, error);
  if (ok) log_notes(options, &annotation);
  buffer_free(&out);
  annotation_free(&annotation);
  return ok;
}

bool command_annotate(const Options *options, Store *store, Error *error) {
  CommandInput input = {0};
  bool ok = command_input_open(&input, options, store, options->operand_count, false, error) &&
            annotate(options, &input, error);
  return command_input_close(&input, error) && ok;
}
