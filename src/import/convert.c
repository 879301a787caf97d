// An archive's members are converted like any other file, which recurses up to MAX_ARCHIVE_DEPTH.
// NOLINTBEGIN(misc-no-recursion)
#include "import/convert.h"

#include <sys/stat.h>
#include <unistd.h>

#include "formats/formats.h"
#include "import/links.h"
#include "input/compression/archive.h"
#include "input/unpack.h"
#include "store/tracefile/trace.h"

static const double READING_FRACTION = 0.7;

enum { MAX_ARCHIVE_DEPTH = 4 };

// A trace file, such as a backup, needs no conversion: it is copied and verified.
static bool copy_trace_file(Window *input, const char *output, Error *error) {
  int fd = file_create(output, error);
  if (fd < 0) return false;
  while (window_size(input) && file_write(fd, window_text(input), error)) {
    input->at = input->end;
    if (!window_fill(input, 1, error)) break;
  }
  close(fd);
  Trace *trace = error_occurred(error) ? NULL : trace_open(output, error);
  bool ok = trace && trace_verify(trace, error);
  trace_close(trace);
  return ok;
}

// Adds the counts of names and stacks to the error, since only they grow with the input.
static void explain_out_of_memory(const Dictionary *dictionary, Error *error) {
  uint32_t names = interner_count(&dictionary->strings);
  uint32_t stacks = pair_table_count(&dictionary->stacks);
  Error cause = {0};
  *error = (Error){0};
  if (budget_check(&cause)) {
    error_set(
        error, ERROR_NO_MEMORY,
        "out of memory after %u distinct names and %u distinct stacks; an import needs memory "
        "for each of those",
        names, stacks);
  } else {
    error_set(error, cause.code, "after %u distinct names and %u distinct stacks, %s", names,
              stacks, cause.message);
  }
}

static bool build_trace_file(Window *input, const Conversion *conversion, Warnings *warnings,
                             Error *error) {
  const Format *format = format_detect(input, warnings, error);
  if (!format) return false;
  Builder *builder =
      builder_create(conversion->output, conversion->space, warnings, conversion->progress, error);
  if (builder) builder_source(builder)->name = conversion->source_name;
  Symbols *symbols = symbols_create(NULL, conversion->space.directory, warnings, error);
  bool ok = builder && symbols &&
            format_read(format, &(Reading){input, builder, warnings, error, symbols});
  symbols_destroy(symbols);
  window_close(input);  // its thread must be gone before this one reports progress
  ok = ok && builder_finish(builder, error);
  if (builder && error->code == ERROR_NO_MEMORY)
    explain_out_of_memory(builder_dictionary(builder), error);
  builder_destroy(builder);
  return ok;
}

static bool convert_within(Stream *source, const Conversion *conversion, UnpackedSize *archive_size,
                           Error *error);

static Path part_path(const Conversion *whole, size_t index) {
  return path_format("%s-%zu", whole->output, index);
}

static void convert_part_within(Stream *source, const char *name, size_t index,
                                const Conversion *whole, UnpackedSize *archive_size,
                                ConvertedPart *part) {
  *part = (ConvertedPart){.output = part_path(whole, index)};
  Conversion conversion = {name, part->output.text, whole->space, whole->progress,
                           whole->depth + 1};
  if (!convert_within(source, &conversion, archive_size, &part->failure)) unlink(part->output.text);
}

void convert_part(Stream *source, const char *name, size_t index, const Conversion *whole,
                  ConvertedPart *part) {
  convert_part_within(source, name, index, whole, NULL, part);
}

bool add_converted_part(Merge *merge, const ConvertedPart *part, const char *name, PartKind kind,
                        Error *error) {
  const Error *cause = &part->failure;
  if (!error_occurred(cause))
    return merge_add(merge, part->output.text, kind == PART_UNPACKED ? NULL : name, true, error);
  bool is_not_a_trace = cause->code == ERROR_BAD_INPUT || cause->code == ERROR_DAMAGED_STORE;
  return kind == PART_FOUND && is_not_a_trace
             ? merge_skip(merge, name, cause, error)
             : FAIL(error, cause->code, "%.200s: %s", name, cause->message);
}

// Archives that are merged or nested may have members of the same name, so there a member's name is
// prefixed with its archive's.
static void name_member(const Conversion *archive, const char *name, Buffer *out) {
  out->size = 0;
  if (!name || archive->depth) buffer_add(out, text_of(archive->source_name));
  if (name && out->size) buffer_add_char(out, '/');
  buffer_add(out, text_of(name));
  buffer_pad(out);
}

// Adds a link as part number `index`, with the trace file of its target. That file's size counts as
// unpacked, since a small archive can hold many links.
static bool add_link(Merge *merge, Link found, const char *name, size_t index,
                     const Conversion *archive, UnpackedSize *size, Error *error) {
  Path target = part_path(archive, found.part);
  Path copy = part_path(archive, index);
  struct stat status;
  if (found.has_part && stat(target.text, &status) == 0 && link(target.text, copy.text) == 0) {
    return merge_add(merge, copy.text, name, true, error) &&
           unpacked_size_add(size, status.st_size, error);
  }
  Error reason = {0};
  error_set(&reason, ERROR_BAD_INPUT, "it is a link to %.200s, %s", found.target,
            found.has_part ? "and the store's file system has no hard links"
                           : "which is no trace that was read from the archive");
  return merge_skip(merge, name, &reason, error);
}

static bool merge_archive(Window *input, const Conversion *conversion, UnpackedSize *size,
                          Warnings *warnings, Error *error) {
  if (conversion->depth == MAX_ARCHIVE_DEPTH) {
    return FAIL(error, ERROR_BAD_INPUT, "archives are nested more than %d deep in each other",
                MAX_ARCHIVE_DEPTH);
  }
  Merge merge = {0};
  Archive *archive = archive_open(input, size, warnings, error);
  const char *name;
  Buffer full_name = {0};
  Links links = {0};
  size_t count = 0;
  for (Stream *member;
       archive && !error_occurred(error) && (member = archive_next(archive, &name, error));) {
    if (archive_link_target(archive)) {
      links_add_link(&links, name, archive_link_target(archive), error);
      continue;
    }
    Progress progress = progress_within(conversion->progress);
    Conversion within = *conversion;
    within.progress = &progress;
    name_member(conversion, name, &full_name);
    if (!buffer_check(&full_name, error)) break;
    ConvertedPart part;
    convert_part_within(member, full_name.data, count, &within, size, &part);
    add_converted_part(&merge, &part, full_name.data, name ? PART_FOUND : PART_UNPACKED, error);
    if (name && !error_occurred(&part.failure)) links_add_file(&links, name, count, error);
    count++;
  }
  // A symbolic link can come before its target, so links are added last.
  for (size_t i = 0; !error_occurred(error) && i < links_count(&links); i++) {
    Link found = links_follow(&links, i);
    name_member(conversion, found.path, &full_name);
    if (buffer_check(&full_name, error))
      add_link(&merge, found, full_name.data, count + i, conversion, size, error);
  }
  links_free(&links);
  buffer_free(&full_name);
  archive_close(archive);
  window_close(input);
  bool ok = !error_occurred(error) &&
            merge_write(&merge, warnings, conversion->output, conversion->progress, error);
  merge_free(&merge);
  return ok;
}

static bool convert_unpacked(Window *input, const Conversion *conversion, UnpackedSize *size,
                             Warnings *warnings, Error *error) {
  if (!window_fill(input, HEAD_SIZE, error)) return false;
  Text head = window_text(input);
  if (is_trace_file(head)) return copy_trace_file(input, conversion->output, error);
  if (is_archive(head)) return merge_archive(input, conversion, size, warnings, error);
  return build_trace_file(input, conversion, warnings, error);
}

// Appends a warning to the error. When nothing could be read, damage is usually the reason.
static void add_causes(Warnings *warnings, Error *error) {
  Error cause = *error;
  for (WarningKind kind = 0; kind < WARNING_KIND_COUNT; kind++) {
    WarningTally tally = warnings_tally(warnings, kind);
    if (!tally.count) continue;
    *error = (Error){0};
    error_set(error, cause.code, "%s; at byte %lld, %s", cause.message,
              (long long)tally.first_offset, warning_message(kind));
    return;
  }
}

// `archive_size` counts the unpacked bytes of the outermost archive around `source`, or is NULL
// outside an archive.
static bool convert_within(Stream *source, const Conversion *conversion, UnpackedSize *archive_size,
                           Error *error) {
  Warnings warnings = WARNINGS_INIT;
  UnpackedSize raw_size = {0};  // applies the size limit to an uncompressed file
  UnpackedSize own_size = {0};
  UnpackedSize *size = archive_size ? archive_size : &own_size;
  Window input = window_open(source);
  progress_begin_stage(conversion->progress, READING_FRACTION);
  bool ok = (archive_size || unpacked_size_watch(&raw_size, &input, error)) &&
            unpack_window(&input, source, size, &warnings, error) &&
            convert_unpacked(&input, conversion, size, &warnings, error);
  window_close(&input);
  ok = budget_check(error) && ok;
  if (error->code == ERROR_BAD_INPUT) add_causes(&warnings, error);
  return ok;
}

bool convert(Stream *source, const Conversion *conversion, Error *error) {
  return convert_within(source, conversion, NULL, error);
}
// NOLINTEND(misc-no-recursion)
