#include "import/merge_plan.h"

#include <dirent.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/escape.h"
#include "base/parallel_jobs.h"
#include "import/origin.h"
#include "import/source_members.h"
#include "import/symbolize.h"
#include "input/file_stream.h"
#include "store/tracefile/stated_time.h"

typedef enum {
  NAMED_FILE = 'n',
  FOUND_FILE = 'f',  // found in a directory, so it may not be a trace
  STORED_TRACE = 's',
  LINKED_TRACE = 'l',  // a temporary hard link to a stored trace, which the plan removes
} InputKind;

typedef struct {
  InputKind kind;
  const char *path;
  const char *name;
} Input;

enum { MAX_DIRECTORY_DEPTH = 16 };

static const double CONVERTING_FRACTION = 0.8;

static void add_string(Buffer *buffer, const char *string) {
  buffer_append(buffer, string, strlen(string) + 1);
}

static bool add_input(MergePlan *plan, Input input, int64_t recorded_ms, Error *error) {
  Buffer *inputs = &plan->inputs;
  size_t size = inputs->size;
  buffer_add_char(inputs, (char)input.kind);
  add_string(inputs, input.path);
  escape_invalid_utf8(inputs, text_of(input.name));
  buffer_add_char(inputs, '\0');
  if (inputs->failed) inputs->size = size;
  add_string(&plan->versions, input.name);  // the name matters too, since --source selects by it
  BUFFER_PUSH(&plan->recorded, recorded_ms);
  plan->count++;
  return buffer_check(inputs, error) && buffer_check(&plan->operands, error) &&
         buffer_check(&plan->versions, error) && buffer_check(&plan->recorded, error);
}

// Returns false at the end.
static bool next_input(Text *rest, Input *input) {
  if (!rest->size) return false;
  *input = (Input){(InputKind)*rest->data, rest->data + 1, rest->data + strlen(rest->data) + 1};
  *rest = text_between(input->name + strlen(input->name) + 1, rest->data + rest->size);
  return true;
}

static bool add_file(MergePlan *plan, Input input, const struct stat *status, Error *error) {
  Entry known = {0};
  origin_identify_file(input.path, status, &known);
  plan->is_volatile |= !*known.path.text;
  add_string(&plan->versions, known.path.text);
  add_string(&plan->versions, known.fingerprint);
  return add_input(plan, input, known.recorded_ms ? known.recorded_ms : date_now_ms(), error);
}

// Of the hidden files, only the directories in which gdb and perf keep symbols are read.
static int is_visible(const struct dirent *entry) {
  const char *name = entry->d_name;
  return name[0] != '.' || !strcmp(name, ".debug") || !strcmp(name, ".build-id");
}

// Each file is named by its path from offset `name_start` on. Links to directories are not
// followed.
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DIRECTORY_DEPTH
static bool add_directory(MergePlan *plan, const char *path, size_t name_start, int depth,
                          Error *error) {
  if (depth > MAX_DIRECTORY_DEPTH) {
    return FAIL(error, ERROR_BAD_INPUT, "directories are nested more than %d deep",
                MAX_DIRECTORY_DEPTH);
  }
  struct dirent **entries;
  int count = scandir(path, &entries, is_visible, versionsort);
  if (count < 0) return FAIL_ERRNO(error, "cannot list %s", path);
  for (int i = 0; i < count; free(entries[i++])) {
    Path inner = path_format("%s/%s", path, entries[i]->d_name);
    struct stat status;
    if (error_occurred(error)) continue;
    if (lstat(inner.text, &status) == 0 && S_ISDIR(status.st_mode)) {
      add_directory(plan, inner.text, name_start, depth + 1, error);
    } else if (stat(inner.text, &status) != 0) {
      if (!strstr(inner.text, "/.build-id/"))
        error_set_errno(error, "cannot open %s/%s", path, entries[i]->d_name);
    } else if (S_ISREG(status.st_mode)) {
      add_file(plan, (Input){FOUND_FILE, inner.text, inner.text + name_start}, &status, error);
    }
  }
  free((void *)entries);
  return !error_occurred(error);
}

bool merge_plan_add_path(MergePlan *plan, const char *path, Error *error) {
  struct stat status = {0};
  bool is_stdin = !strcmp(path, "-");
  if (!is_stdin && stat(path, &status) != 0) return FAIL_ERRNO(error, "cannot open it");
  Path real;
  add_string(&plan->operands, realpath(path, real.text) ? real.text : path);
  if (S_ISDIR(status.st_mode)) {
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/') size--;
    return add_directory(plan, path_format("%.*s", (int)size, path).text, size + 1, 0, error);
  }
  return add_file(plan, (Input){NAMED_FILE, path, is_stdin ? "standard input" : path}, &status,
                  error);
}

bool merge_plan_add_stored(MergePlan *plan, const Store *store, const Entry *entry,
                           const Trace *trace, Error *error) {
  add_string(&plan->operands, entry->id.text);
  add_string(&plan->versions, path_format("%s %d %lld %s", entry->id.text, READERS_VERSION,
                                          (long long)entry->recorded_ms,
                                          entry_is_run(entry) ? entry->checksum.text : "")
                                  .text);
  struct stat status;
  if (fstat(trace->fd, &status) == 0) plan->stored_bytes += status.st_size;
  Path link_path = store_temporary_path(store_paths(store));
  bool is_linked = link(trace->path.text, link_path.text) == 0;  // needs hard link support
  if (!is_linked)
    return add_input(plan, (Input){STORED_TRACE, trace->path.text, entry->name}, entry->recorded_ms,
                     error);
  if (add_input(plan, (Input){LINKED_TRACE, link_path.text, entry->name}, entry->recorded_ms,
                error))
    return true;
  unlink(link_path.text);
  return false;
}

void merge_plan_symbolize(MergePlan *plan, const Entry *entry) {
  plan->symbolizes = plan->is_volatile = true;
  plan->is_upload = *entry->path.text != '/';  // a merge may hold uploads too
  plan->names_source = *entry->source_name;
}

bool merge_plan_add_upload(MergePlan *plan, const char *path, const char *name, Error *error) {
  return add_input(plan, (Input){NAMED_FILE, path, name}, 0, error);
}

static void write_hash(const Buffer *bytes, const char *prefix, char *out, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(bytes->data, bytes->size);
  snprintf(out, size, "%s%016llx%016llx", prefix, (unsigned long long)hash.high64,
           (unsigned long long)hash.low64);
}

static bool has_one_operand(const MergePlan *plan) {
  return plan->operands.size == strlen(buffer_text(&plan->operands).data) + 1;
}

void merge_plan_describe(const MergePlan *plan, Entry *entry) {
  Text inputs = buffer_text(&plan->inputs);
  Text operands = buffer_text(&plan->operands);
  Input first = {FOUND_FILE, "", ""};
  next_input(&inputs, &first);
  if (plan->symbolizes) {
    const char *mark = strstr(first.name, "(symbolized)") ? "" : " (symbolized)";
    entry_set_name(entry, text_of(path_format("%.480s%s", first.name, mark).text));
  } else if (first.kind == FOUND_FILE && has_one_operand(plan)) {
    entry_set_name(entry, text_of(path_base_name(operands.data)));
  } else {
    const char *name = first.kind == NAMED_FILE ? path_base_name(first.name) : first.name;
    entry_set_name(
        entry,
        text_of(plan->count < 2 ? name
                                : path_format("%.400s and %zu more", name, plan->count - 1).text));
  }
  if (plan->is_volatile) return;
  write_hash(&plan->operands, "merge:", entry->path.text, sizeof entry->path.text);
  write_hash(&plan->versions, "", entry->fingerprint, sizeof entry->fingerprint);
}

// Directories that are merged may hold files of the same name, so with several operands a file is
// named by its whole path.
static void name_part(const MergePlan *plan, Input input, Buffer *name) {
  bool by_path = input.kind == FOUND_FILE && !has_one_operand(plan);
  name->size = 0;
  escape_invalid_utf8(name, text_of(by_path ? input.path : input.name));
  buffer_pad(name);
}

typedef struct {
  const MergePlan *plan;
  const Conversion *conversion;
  Text rest;  // the inputs that are not begun yet
  size_t begun;
  atomic_size_t ended;
  atomic_bool has_failed;
  Merge merge;
  bool has_companions;
  int64_t earliest_ms;
  Error *error;
} Run;

typedef struct {
  Run *run;
  Input input;
  Buffer name;
  size_t index;
  int64_t recorded_ms;
  ConvertedPart part;
} Job;

static bool is_stored(Input input) {
  return input.kind == STORED_TRACE || input.kind == LINKED_TRACE;
}

static bool begin_part(void *context, void *argument) {
  Run *run = context;
  Job *job = argument;
  if (run->has_failed || !next_input(&run->rest, &job->input)) return false;
  job->run = run;
  job->index = run->begun++;
  job->recorded_ms = BUFFER_ITEMS(int64_t, &run->plan->recorded)[job->index];
  name_part(run->plan, job->input, &job->name);
  return true;
}

static bool report_part(void *context, double done) {
  Run *run = context;
  double fraction = ((double)run->ended + done) / (double)run->plan->count;
  return !run->has_failed && progress_update(run->conversion->progress, fraction, &(Error){0});
}

static void convert_file(void *argument) {
  Job *job = argument;
  Error *failure = &job->part.failure;
  if (!buffer_check(&job->name, failure) || is_stored(job->input)) return;
  job->part.is_companion = bundle_has_all_of(job->run->conversion->bundle, job->input.path);
  if (job->part.is_companion) return;
  int fd = file_open_input(job->input.path, failure);
  if (fd < 0) return;
  Progress progress = {.report = report_part, .context = job->run};
  Conversion within = *job->run->conversion;
  within.progress = &progress;
  Stream *source = file_stream_open(fd, &progress, failure);
  if (source) convert_part(source, job->name.data, job->index, &within, &job->part);
  close(fd);
  if (!error_occurred(failure) && !job->part.is_companion &&
      !stated_time_read(job->part.output.text, &job->recorded_ms, failure)) {
    unlink(job->part.output.text);
  }
}

static void end_part(void *context, void *argument) {
  Run *run = context;
  Job *job = argument;
  const char *name = job->name.failed ? job->input.name : job->name.data;
  PartKind kind = job->input.kind == FOUND_FILE ? PART_FOUND : PART_REQUESTED;
  bool ok = is_stored(job->input)
                ? merge_add(&run->merge, job->input.path, name, false, run->error)
                : add_converted_part(&run->merge, &job->part, name, kind, run->error);
  if (!ok) run->has_failed = true;
  run->has_companions |= job->part.is_companion;
  if (!error_occurred(&job->part.failure) && !job->part.is_companion)
    run->earliest_ms = min_int64(run->earliest_ms, job->recorded_ms);
  run->ended++;
  buffer_free(&job->name);
}

bool merge_plan_has_files(const MergePlan *plan) {
  Text rest = buffer_text(&plan->inputs);
  for (Input input; next_input(&rest, &input);) {
    if (!is_stored(input)) return true;
  }
  return false;
}

// Returns a bundle of the plan's files, which the caller destroys, or NULL on failure.
static Bundle *create_bundle(const MergePlan *plan, const Conversion *conversion, Error *error) {
  Bundle *bundle = bundle_create(conversion->bundle, conversion->space.directory, error);
  Text rest = {plan->inputs.data, plan->inputs.size};
  for (Input input; bundle && next_input(&rest, &input);) {
    if (is_stored(input) || !strcmp(input.path, "-") ||
        bundle_add_file(bundle, input.path, input.name, error))
      continue;
    bundle_destroy(bundle);
    return NULL;
  }
  return bundle;
}

static bool symbolize(const MergePlan *plan, Conversion conversion, Error *error) {
  Text inputs = {plan->inputs.data, plan->inputs.size};
  Input trace = {STORED_TRACE, "", ""};
  next_input(&inputs, &trace);
  conversion.bundle = create_bundle(plan, &conversion, error);
  conversion.is_upload = plan->is_upload;
  progress_begin_stage(conversion.progress, 0);
  bool ok =
      conversion.bundle &&
      symbolize_stored(trace.path, plan->names_source ? trace.name : NULL, &conversion, error);
  bundle_destroy(conversion.bundle);
  return ok;
}

bool merge_plan_run(const MergePlan *plan, const Conversion *conversion, size_t jobs,
                    int64_t *recorded_ms, Error *error) {
  if (plan->symbolizes) {
    *recorded_ms = *BUFFER_ITEMS(int64_t, &plan->recorded);
    return symbolize(plan, *conversion, error);
  }
  Conversion whole = *conversion;
  whole.bundle = create_bundle(plan, conversion, error);
  whole.source_members = file_index_create(conversion->space.directory, error);
  Run run = {plan, &whole, buffer_text(&plan->inputs), .earliest_ms = INT64_MAX, .error = error};
  progress_begin_stage(conversion->progress, merge_plan_has_files(plan) ? CONVERTING_FRACTION : 0);
  bool ok =
      whole.bundle && whole.source_members &&
      run_parallel_jobs(&(ParallelJobs){sizeof(Job), begin_part, convert_file, end_part, &run},
                        jobs, error) &&
      !run.has_failed;
  bundle_destroy(whole.bundle);
  ok = ok && write_converted_parts(&run.merge, run.has_companions, NULL, conversion, error) &&
       source_members_store(whole.source_members, conversion->output, error);
  file_index_destroy(whole.source_members);
  if (ok) *recorded_ms = run.earliest_ms;
  merge_free(&run.merge);
  return ok;
}

bool merge_plan_add_to_merge(const MergePlan *plan, Merge *merge, Error *error) {
  Text rest = buffer_text(&plan->inputs);
  for (Input input; next_input(&rest, &input);) {
    assert(is_stored(input));
    if (!merge_add(merge, input.path, input.name, false, error)) return false;
  }
  return true;
}

void merge_plan_free(MergePlan *plan) {
  Text rest = buffer_text(&plan->inputs);
  for (Input input; next_input(&rest, &input);) {
    if (input.kind == LINKED_TRACE) unlink(input.path);
  }
  BUFFERS_FREE(&plan->inputs, &plan->recorded, &plan->operands, &plan->versions);
}
