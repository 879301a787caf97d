// An archive's members are converted like any other file, which recurses up to MAX_ARCHIVE_DEPTH.
// NOLINTBEGIN(misc-no-recursion)
#include "import/convert.h"

#include <sys/stat.h>
#include <unistd.h>

#include "formats/formats.h"
#include "import/deferred.h"
#include "import/links.h"
#include "import/source_members.h"
#include "import/symbolize.h"
#include "input/compression/archive.h"
#include "input/file_stream.h"
#include "input/unpack.h"
#include "store/tracefile/trace.h"
#include "symbols/stamp.h"

static const double READING_FRACTION = 0.7;
static const double DEFERRED_FRACTION = 0.95;

// An archive while its members are converted.
typedef struct {
  Conversion conversion;  // with the archive's own bundle
  UnpackedSize *size;
  Merge merge;
  Links links;
  Deferred deferred;
  size_t deferred_done;
  size_t part_count;
  bool has_companions;
  Buffer full_name;
} Unpacking;

// Where an input lies, and what became of it if that is no trace file.
typedef struct {
  UnpackedSize *archive_size;  // of the outermost archive around it, or NULL
  // While its archive has more members to come: that archive, and the member's name in it.
  Unpacking *unpacking;
  const char *member_name;
  const WarningTally *earlier_warnings;  // of a member that was deferred
  UnpackedSize own_size;                 // outside an archive
  bool is_companion;
  bool is_deferred;
} Input;

// A trace file, such as a backup, needs no conversion: it is copied and verified.
static bool copy_trace_file(Window *input, const char *output, Error *error) {
  Trace *trace = window_save(input, output, error) ? trace_open(output, error) : NULL;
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

// Parts that saw different symbols leave a stamp that is never current.
static void note_stamp(const Conversion *conversion, uint64_t stamp) {
  uint64_t earlier = 0;
  if (stamp && conversion->symbols_stamp &&
      !atomic_compare_exchange_strong(conversion->symbols_stamp, &earlier, stamp) &&
      earlier != stamp)
    *conversion->symbols_stamp = STAMP_INCOMPLETE;
}

// Debug information is large, so it is freed as early as possible.
static void end_search(const Conversion *conversion, Symbols **symbols) {
  if (*symbols) note_stamp(conversion, symbols_stamp(*symbols));
  symbols_destroy(*symbols);
  *symbols = NULL;
}

static bool build_trace_file(Window *input, const Conversion *conversion, Warnings *warnings,
                             Error *error) {
  const Format *format = format_detect(input, warnings, error);
  if (!format) return false;
  Builder *builder =
      builder_create(conversion->output, conversion->space, warnings, conversion->progress, error);
  if (builder) builder_source(builder)->name = conversion->source_name;
  Symbols *symbols =
      symbols_create((SymbolRequest){conversion->bundle, conversion->is_upload,
                                     conversion->space.directory, conversion->progress, warnings},
                     error);
  bool ok = builder && symbols &&
            format_read(format, &(Reading){input, builder, warnings, error, symbols});
  bool is_left_to_symbolize =
      ok && !symbols_stamp(symbols) && interner_count(&builder_dictionary(builder)->mappings);
  if (!is_left_to_symbolize) end_search(conversion, &symbols);
  window_close(input);  // its thread must be gone before this one reports progress
  ok = ok && builder_finish(builder, error);
  if (builder && error->code == ERROR_NO_MEMORY)
    explain_out_of_memory(builder_dictionary(builder), error);
  builder_destroy(builder);
  ok = ok && (!is_left_to_symbolize || symbolize_converted(symbols, warnings, conversion, error));
  end_search(conversion, &symbols);
  return ok;
}

static bool convert_within(Stream *source, const Conversion *conversion, Input *where,
                           Error *error);

static Path part_path(const Conversion *whole, size_t index) {
  return path_format("%s-%zu", whole->output, index);
}

static void convert_part_within(Stream *source, const char *name, size_t index,
                                const Conversion *whole, Input *where, ConvertedPart *part) {
  *part = (ConvertedPart){.output = part_path(whole, index)};
  Conversion conversion = *whole;
  conversion.source_name = name;
  conversion.output = part->output.text;
  conversion.depth++;
  if (!convert_within(source, &conversion, where, &part->failure)) unlink(part->output.text);
  part->is_companion = where->is_companion && !error_occurred(&part->failure);
}

void convert_part(Stream *source, const char *name, size_t index, const Conversion *whole,
                  ConvertedPart *part) {
  convert_part_within(source, name, index, whole, &(Input){0}, part);
}

bool add_converted_part(Merge *merge, const ConvertedPart *part, const char *name, PartKind kind,
                        Error *error) {
  const Error *cause = &part->failure;
  if (part->is_companion) return true;
  if (!error_occurred(cause))
    return merge_add(merge, part->output.text, kind == PART_UNPACKED ? NULL : name, true, error);
  bool is_not_a_trace = cause->code == ERROR_BAD_INPUT || cause->code == ERROR_DAMAGED_STORE;
  return kind == PART_FOUND && is_not_a_trace
             ? merge_skip(merge, name, cause, error)
             : FAIL(error, cause->code, "%.200s: %s", name, cause->message);
}

bool write_converted_parts(Merge *merge, bool has_companions, Warnings *warnings,
                           const Conversion *conversion, Error *error) {
  if (has_companions && merge_is_empty(merge) && !merge->skipped.size)
    return FAIL(error, ERROR_BAD_INPUT,
                "it holds only binaries or symbols or source text, and no recording");
  return (has_companions && merge_adopt_only_part(merge, warnings, conversion->output)) ||
         merge_write(merge, warnings, conversion->output, conversion->progress, error);
}

// Archives that are merged or nested may have members of the same name, so there a member's name is
// prefixed with its archive's. Returns NULL on failure, and else text that lasts to the next call.
static const char *name_member(Unpacking *unpacking, const char *name, Error *error) {
  Buffer *out = &unpacking->full_name;
  out->size = 0;
  if (!name || unpacking->conversion.depth)
    buffer_add(out, text_of(unpacking->conversion.source_name));
  if (name && out->size) buffer_add_char(out, '/');
  buffer_add(out, text_of(name));
  return buffer_pad(out) || FAIL_MEMORY(error) ? out->data : NULL;
}

// Adds a link as a part, with the trace file of its target. That file's size counts as unpacked,
// since a small archive can hold many links.
static bool add_link(Unpacking *unpacking, Link found, Error *error) {
  if (found.has_companion)
    return bundle_add_link(unpacking->conversion.bundle, found.path, found.part, error);
  // In the output of `perf archive`, these lead to directories.
  if (!found.has_part && strstr(found.path, ".build-id/")) return true;
  // Text is only ever taken from a member itself.
  if (!found.has_part && has_source_name(found.path)) return true;
  const char *name = name_member(unpacking, found.path, error);
  if (!name) return false;
  Path target = part_path(&unpacking->conversion, found.part);
  Path copy = part_path(&unpacking->conversion, unpacking->part_count++);
  struct stat status;
  if (found.has_part && stat(target.text, &status) == 0 && link(target.text, copy.text) == 0) {
    return merge_add(&unpacking->merge, copy.text, name, true, error) &&
           unpacked_size_add(unpacking->size, status.st_size, error);
  }
  Error reason = {0};
  error_set(&reason, ERROR_BAD_INPUT, "it is a link to %.200s, %s", found.target,
            found.has_part ? "and the store's file system has no hard links"
                           : "which is no trace that was read from the archive");
  return merge_skip(&unpacking->merge, name, &reason, error);
}

// A symbolic link can come before its target, so links are followed late: those to companions
// before the deferred members need them, and the others after.
static bool add_links(Unpacking *unpacking, bool to_companions, Error *error) {
  for (size_t i = 0; i < links_count(&unpacking->links); i++) {
    Link found = links_follow(&unpacking->links, i);
    if (found.has_companion == to_companions && !add_link(unpacking, found, error)) return false;
  }
  return true;
}

// `name` is NULL if the archive is only a compressed file.
static bool add_member(Unpacking *unpacking, Stream *member, const char *name, Error *error) {
  Progress progress = progress_within(unpacking->conversion.progress);
  Conversion within = unpacking->conversion;
  within.progress = &progress;
  const char *full_name = name_member(unpacking, name, error);
  if (!full_name) return false;
  Input where = {unpacking->size, name ? unpacking : NULL, .member_name = name};
  ConvertedPart part;
  convert_part_within(member, full_name, unpacking->part_count, &within, &where, &part);
  unpacking->has_companions |= part.is_companion;
  // A deferred member takes its place in the merge now, which keeps the archive's order.
  bool has_part =
      name && !error_occurred(&part.failure) && !where.is_companion && !where.is_deferred;
  size_t index = unpacking->part_count++;
  return add_converted_part(&unpacking->merge, &part, full_name, name ? PART_FOUND : PART_UNPACKED,
                            error) &&
         (!has_part || links_add_file(&unpacking->links, name, index, error));
}

static bool report_deferred(void *context, double done) {
  const Unpacking *unpacking = context;
  double fraction =
      ((double)unpacking->deferred_done + done) / (double)deferred_count(&unpacking->deferred);
  return progress_update(unpacking->conversion.progress, fraction, &(Error){0});
}

static bool add_deferred(Unpacking *unpacking, DeferredMember member, Error *error) {
  if (bundle_has_all_of(unpacking->conversion.bundle, member.path)) {
    unpacking->has_companions = true;
    merge_withdraw(&unpacking->merge, part_path(&unpacking->conversion, member.index).text);
    return true;
  }
  Progress progress = {.report = report_deferred, .context = unpacking};
  Conversion within = unpacking->conversion;
  within.progress = &progress;
  const char *full_name = name_member(unpacking, member.name, error);
  int fd = full_name ? file_open_input(member.path, error) : -1;
  if (fd < 0) return false;
  Stream *source = file_stream_open(fd, &progress, error);
  Input where = {unpacking->size, .earlier_warnings = member.warnings};
  ConvertedPart part;
  if (source) convert_part_within(source, full_name, member.index, &within, &where, &part);
  close(fd);
  if (!source) return false;
  unpacking->has_companions |= part.is_companion;
  if (!error_occurred(&part.failure) && !part.is_companion)
    return links_add_file(&unpacking->links, member.name, member.index, error);
  merge_withdraw(&unpacking->merge, part.output.text);
  return add_converted_part(&unpacking->merge, &part, full_name, PART_FOUND, error);
}

static bool add_members(Unpacking *unpacking, Window *input, Warnings *warnings, Error *error) {
  Archive *archive = archive_open(input, unpacking->size, warnings, error);
  const char *name;
  for (Stream *member;
       archive && !error_occurred(error) && (member = archive_next(archive, &name, error));) {
    if (archive_link_target(archive)) {
      links_add_link(&unpacking->links, name, archive_link_target(archive), error);
    } else {
      add_member(unpacking, member, name, error);
    }
  }
  archive_close(archive);
  window_close(input);
  bool ok = !error_occurred(error) && add_links(unpacking, true, error);
  size_t count = deferred_count(&unpacking->deferred);
  if (count) progress_begin_stage(unpacking->conversion.progress, DEFERRED_FRACTION);
  for (; ok && unpacking->deferred_done < count; unpacking->deferred_done++)
    ok = add_deferred(unpacking, deferred_member(&unpacking->deferred, unpacking->deferred_done),
                      error);
  return ok && add_links(unpacking, false, error);
}

static bool merge_archive(Window *input, const Conversion *conversion, Input *where,
                          Warnings *warnings, Error *error) {
  if (conversion->depth == MAX_ARCHIVE_DEPTH) {
    return FAIL(error, ERROR_BAD_INPUT, "archives are nested more than %d deep in each other",
                MAX_ARCHIVE_DEPTH);
  }
  Unpacking unpacking = {*conversion, .size = where->archive_size};
  Bundle *bundle = bundle_create(conversion->bundle, conversion->space.directory, error);
  unpacking.conversion.bundle = bundle;
  FileIndex *sources =
      conversion->source_members ? NULL : file_index_create(conversion->space.directory, error);
  if (sources) unpacking.conversion.source_members = sources;
  bool ok = !error_occurred(error) && add_members(&unpacking, input, warnings, error);
  bundle_destroy(bundle);
  deferred_free(&unpacking.deferred);
  links_free(&unpacking.links);
  buffer_free(&unpacking.full_name);
  where->is_companion =
      conversion->depth && unpacking.has_companions && merge_is_empty(&unpacking.merge);
  ok = ok &&
       (where->is_companion || write_converted_parts(&unpacking.merge, unpacking.has_companions,
                                                     warnings, conversion, error));
  ok = ok && (!sources || source_members_store(sources, conversion->output, error));
  file_index_destroy(sources);
  merge_free(&unpacking.merge);
  return ok;
}

// Outside an archive there is nothing to do: the bundle reads the file itself if it needs to.
static bool keep_companion(Window *input, Input *where, Error *error) {
  where->is_companion = true;
  Unpacking *unpacking = where->unpacking;
  size_t file;
  return !unpacking || (bundle_add_member(unpacking->conversion.bundle, where->member_name, input,
                                          &file, error) &&
                        links_add_companion(&unpacking->links, where->member_name, file, error));
}

// An inner archive waits too. It may hold a recording, or the binaries of one.
static bool defer(Window *input, const Conversion *conversion, Input *where, Warnings *warnings,
                  Error *error) {
  where->is_deferred = true;
  Unpacking *unpacking = where->unpacking;
  bool is_inner_archive = is_archive(window_text(input));
  Path path = path_format("%s.deferred", conversion->output);
  DeferredMember member = {where->member_name, path.text, unpacking->part_count, warnings->tallies};
  return deferred_add(&unpacking->deferred, member, input, error) &&
         (!is_inner_archive ||
          bundle_add_file(unpacking->conversion.bundle, path.text, member.name, error));
}

static bool convert_unpacked(Window *input, const Conversion *conversion, Input *where,
                             Warnings *warnings, Error *error) {
  if (!window_fill(input, HEAD_SIZE, error)) return false;
  Text head = window_text(input);
  if (is_trace_file(head)) return copy_trace_file(input, conversion->output, error);
  if (conversion->depth && !is_archive(head) && is_companion(conversion->source_name, head))
    return keep_companion(input, where, error);
  if (conversion->source_members && !is_archive(head) &&
      is_source_member(conversion->source_name, input, error)) {
    where->is_companion = true;
    return file_index_add_member(conversion->source_members, conversion->source_name, input, error);
  }
  if (where->unpacking && (is_archive(window_text(input)) || format_may_use_symbols(input, error)))
    return defer(input, conversion, where, warnings, error);
  if (error_occurred(error)) return false;
  if (is_archive(window_text(input)))
    return merge_archive(input, conversion, where, warnings, error);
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
              (long long)tally.first_offset, warnings_describe(warnings, kind));
    return;
  }
}

static bool convert_within(Stream *source, const Conversion *conversion, Input *where,
                           Error *error) {
  Warnings warnings = WARNINGS_INIT;
  if (where->earlier_warnings)
    memcpy(warnings.tallies, where->earlier_warnings, sizeof warnings.tallies);
  UnpackedSize raw_size = {0};  // applies the size limit to an uncompressed file
  bool is_outermost = !where->archive_size;
  if (is_outermost) where->archive_size = &where->own_size;
  Window input = window_open(source);
  progress_begin_stage(conversion->progress, READING_FRACTION);
  bool ok = (!is_outermost || unpacked_size_watch(&raw_size, &input, error)) &&
            unpack_window(&input, source, where->archive_size, &warnings, error) &&
            convert_unpacked(&input, conversion, where, &warnings, error);
  window_close(&input);
  ok = budget_check(error) && ok;
  if (error->code == ERROR_BAD_INPUT) add_causes(&warnings, error);
  return ok;
}

bool convert(Stream *source, const Conversion *conversion, Error *error) {
  return convert_within(source, conversion, &(Input){0}, error);
}
// NOLINTEND(misc-no-recursion)
