#include "fleet/publisher.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/id_array.h"
#include "base/log.h"
#include "fleet/trace_upload.h"
#include "store/catalog/runs.h"

enum { TRACES_IN_BATCH = 500, SECONDS_BETWEEN_COMMITS = 2 };

// What ClickHouse has of a batch of traces.
typedef struct {
  Records records;
  Interner ids;
  Buffer by_id;  // an id array: the number of the record that counts, from 1
  Interner keys;
  Buffer versions;  // uint64_t, by key: the highest
} Remote;

static Digest content_of(const Entry *entry) {
  if (!entry_is_run(entry)) return entry->checksum;
  // A run is merged on demand, so its checksum says nothing of its present files.
  return digest_from(path_format("run %lld", (long long)entry->run_version).text);
}

static uint64_t origin_of(const Entry *entry) {
  char text[sizeof entry->name + sizeof entry->tags.text + 32];
  int size = snprintf(text, sizeof text, "%lld %s %s", (long long)entry->recorded_ms,
                      entry->tags.text, entry->name);
  return content_key((Text){text, (size_t)size});
}

uint64_t publication_stamp(const Entry *entry) {
  return content_key(text_of(path_format("%llx %s %s", (unsigned long long)origin_of(entry),
                                         entry->run_id.text, content_of(entry).text)
                                 .text));
}

bool list_run_files(Store *store, TraceId run, Buffer *ids, Error *error) {
  Buffer files = {0};
  bool ok = catalog_read_run_files(store_catalog(store), run, &files, error);
  for (size_t i = 0; i < BUFFER_COUNT(RankFile, &files); i++) {
    BUFFER_PUSH(ids, BUFFER_ITEMS(RankFile, &files)[i].id);
  }
  buffer_free(&files);
  return ok && buffer_check(ids, error);
}

// Returns false without an error if the store lacks the id.
static bool find_entry(const Publisher *publisher, TraceId id, Entry *entry, Error *error) {
  Error failure = {0};
  return catalog_find(store_catalog(publisher->store), id.text, entry, &failure) ||
         (failure.code != ERROR_NOT_FOUND && FAIL_WITH(error, &failure));
}

static bool is_stored(const Publisher *publisher, TraceId id, Error *error) {
  Entry entry = {0};
  bool found = find_entry(publisher, id, &entry, error);
  entry_clear(&entry);
  return found;
}

static bool outranks(const Record *a, const Record *b) {
  if (a->is_deleted != b->is_deleted) return b->is_deleted;
  return a->version != b->version ? a->version > b->version : a->trace_key > b->trace_key;
}

static bool index_record(Publisher *publisher, Remote *remote, size_t index, Error *error) {
  Record record = records_get(&remote->records, index);
  uint32_t key = interner_add(&remote->keys, KEY_OF(record.trace_key), error);
  uint32_t id = interner_add(&remote->ids, KEY_OF(record.id), error);
  if (!key || !id || !buffer_zero_extend(&remote->versions, (key + 1) * sizeof(uint64_t)))
    return FAIL_MEMORY(error);
  uint64_t *version = BUFFER_ITEMS(uint64_t, &remote->versions) + key;
  if (record.version > *version) *version = record.version;
  if (is_stored(publisher, record.id, error))
    interner_add(&publisher->taken_keys, KEY_OF(record.trace_key), error);
  uint32_t number = id_array_get(&remote->by_id, id);
  Record other = number ? records_get(&remote->records, number - 1) : (Record){.is_deleted = true};
  bool wins = !number || outranks(&record, &other);
  if (wins) id_array_set(&remote->by_id, id, (uint32_t)index + 1);
  // Two publishers may have given one id two keys, if it was renamed between their starts.
  const Record *loser = wins ? &other : &record;
  if (!loser->is_deleted) record_write_deletion(loser, &publisher->records);
  return buffer_check(&remote->by_id, error) && !error_occurred(error);
}

static bool look_up(Publisher *publisher, const TraceId *ids, size_t count, Remote *remote,
                    Error *error) {
  uint64_t origins[TRACES_IN_BATCH] = {0};
  Buffer condition = {0};
  Entry entry = {0};
  for (size_t i = 0; i < count; i++) {
    if (find_entry(publisher, ids[i], &entry, error)) origins[i] = origin_of(&entry);
    buffer_printf(&condition, i ? ", '%s'" : "id IN ('%s'", ids[i].text);
  }
  entry_clear(&entry);
  buffer_add(&condition, TEXT(") OR "));
  sql_add_in(&condition, "origin", origins, count);
  bool ok = records_find(&remote->records, publisher->server, &condition, error);
  for (size_t i = 0; ok && i < records_count(&remote->records); i++) {
    ok = index_record(publisher, remote, i, error);
  }
  return ok;
}

// Its `trace_key` is 0 if the id has never been published.
static Record record_of(const Remote *remote, TraceId id) {
  uint32_t number = id_array_get(&remote->by_id, interner_find(&remote->ids, KEY_OF(id)));
  return number ? records_get(&remote->records, number - 1) : (Record){0};
}

// A change wins over all that came before it, also if another server's clock is ahead.
static uint64_t next_version(const Remote *remote, uint64_t trace_key) {
  uint32_t key = interner_find(&remote->keys, KEY_OF(trace_key));
  return record_version_after(key ? BUFFER_ITEMS(uint64_t, &remote->versions)[key] : 0);
}

static void remote_free(Remote *remote) {
  records_free(&remote->records);
  interner_free(&remote->ids);
  interner_free(&remote->keys);
  BUFFERS_FREE(&remote->by_id, &remote->versions);
}

static bool insert_records(Publisher *publisher, Error *error) {
  Buffer *records = &publisher->records;
  bool ok = buffer_check(records, error) &&
            (!records->size ||
             clickhouse_insert(publisher->server, "stored_traces", buffer_text(records), error));
  buffer_free(records);
  return ok;
}

static bool commit(Publisher *publisher, Error *error) {
  Buffer *publications = &publisher->publications;
  if (!uploader_flush(&publisher->uploader, error) || !buffer_check(publications, error) ||
      !insert_records(publisher, error) || !insert_records(publisher, error))
    return false;
  for (size_t i = 0; i < BUFFER_COUNT(Publication, publications); i++) {
    publisher->report(publisher->context, BUFFER_ITEMS(Publication, publications) + i);
  }
  publications->size = 0;
  publisher->next_commit = monotonic_seconds() + SECONDS_BETWEEN_COMMITS;
  return true;
}

// The work on one trace.
typedef struct {
  Publisher *publisher;
  const Remote *remote;
  Entry entry;
  Record old;
  Buffer tags;
  Error failure;  // of this trace alone
} Job;

// The nth of a store's equal traces gets the nth key, which every other store derives too.
static uint64_t choose_key(const Job *job, uint64_t origin, uint64_t digest, Error *error) {
  Interner *taken = &job->publisher->taken_keys;
  for (uint64_t nth = 0;; nth++) {
    char parts[3 * sizeof(uint64_t)];
    store_le64(parts, origin);
    store_le64(parts + sizeof(uint64_t), digest);
    store_le64(parts + 2 * sizeof(uint64_t), nth);
    uint64_t key = content_key(KEY_OF(parts));
    if (key != job->old.trace_key && interner_find(taken, KEY_OF(key))) continue;
    interner_add(taken, KEY_OF(key), error);
    return key;
  }
}

static bool add_record(Job *job, Record *record) {
  Publisher *publisher = job->publisher;
  record_set_labels(record, &job->entry, &job->tags);
  record->summary = buffer_text(&job->entry.summary);
  // A server that publishes a trace for the first time does not undo another's change to it.
  record->version = job->old.trace_key ? next_version(job->remote, record->trace_key) : 1;
  if (!buffer_check(&job->tags, &job->failure)) return false;
  record_write(record, &publisher->records);
  if (job->old.trace_key && job->old.trace_key != record->trace_key)
    record_write_deletion(&job->old, &publisher->records);
  return true;
}

// The events of a run's files go with the run.
static bool wants_events(const Job *job) {
  return job->publisher->sends_events && !*job->entry.run_id.text;
}

static bool upload_trace(Job *job, Trace *trace) {
  Publisher *publisher = job->publisher;
  const Entry *entry = &job->entry;
  Error *error = &job->failure;
  Progress progress = {.report = publisher->options.report, .context = publisher->options.context};
  TraceUpload upload = {&publisher->uploader, trace, .progress = &progress};
  Digest content = content_of(entry);
  Record record = {job->old.trace_key, entry->id, job->old.origin, .content = text_of(content.text),
                   .has_events = job->old.has_events || wants_events(job)};
  bool ok = trace_upload_prepare(&upload, error);
  // Servers that watch the same files see a run grow by different steps, but end with the same.
  if (ok && (!record.trace_key || entry_is_run(entry))) {
    record.origin = origin_of(entry);
    record.trace_key = choose_key(job, record.origin, upload.digest, error);
  }
  ok = ok && trace_upload_send(&upload, &record, error) && add_record(job, &record);
  trace_upload_free(&upload);
  return ok;
}

// Regrouping may have dissolved the run that a file was in, which must not stay beside the file.
static bool delete_dissolved_run(const Job *job, Error *error) {
  TraceId run = job->old.run_id;
  if (!*run.text || !strcmp(run.text, job->entry.run_id.text) ||
      is_stored(job->publisher, run, error))
    return !error_occurred(error);
  Records records = {0};
  Buffer condition = {0};
  buffer_printf(&condition, "id = '%s'", run.text);
  bool ok = records_find(&records, job->publisher->server, &condition, error);
  for (size_t i = 0; ok && i < records_count(&records); i++) {
    Record record = records_get(&records, i);
    if (!record.is_deleted && !strcmp(record.id.text, run.text))
      record_write_deletion(&record, &job->publisher->records);
  }
  records_free(&records);
  return ok;
}

static PublicationKind what_is_needed(Job *job) {
  const Record *old = &job->old;
  if (old->is_deleted && !job->publisher->revives) return PUBLICATION_UNCHANGED;
  if (!old->trace_key || old->is_deleted || (wants_events(job) && !old->has_events) ||
      !text_equal(old->content, text_of(content_of(&job->entry).text)))
    return PUBLICATION_UPLOADED;
  Record now = *old;
  record_set_labels(&now, &job->entry, &job->tags);
  return text_equal(now.name, old->name) && text_equal(now.tags.items, old->tags.items) &&
                 now.recorded_ms == old->recorded_ms && !strcmp(now.run_id.text, old->run_id.text)
             ? PUBLICATION_UNCHANGED
             : PUBLICATION_RELABELLED;
}

static Trace *open_trace(Job *job) {
  const Publisher *publisher = job->publisher;
  Entry *entry = &job->entry;
  if (publisher->options.strict && entry->state == STATE_READY &&
      !import_check_strict(entry, &job->failure))
    return NULL;
  Trace *trace = import_open_trace(publisher->store, entry, publisher->options, &job->failure);
  // More files may have joined a run while it was merged.
  if (trace && entry_is_run(entry)) entry->run_version = strtoll(entry->fingerprint, NULL, 10);
  return trace;
}

static void job_free(Job *job) {
  entry_clear(&job->entry);
  buffer_free(&job->tags);
}

// A failure of ClickHouse, or cancelling, is not the trace's own.
static void note_outcome(const Job *job, PublicationKind kind, Error *error) {
  Publisher *publisher = job->publisher;
  const Entry *entry = &job->entry;
  if (error_occurred(&publisher->uploader.failure)) {
    (void)FAIL_WITH(error, &publisher->uploader.failure);
  } else if (error_occurred(&job->failure) && is_stored(publisher, entry->id, error)) {
    if (job->failure.code == ERROR_CANCELLED) (void)FAIL_WITH(error, &job->failure);
    if (!error_occurred(error))
      log_line("%s (%s) is not published: %s", entry->name, entry->id.text, job->failure.message);
  }
  Publication publication = {entry->id, publication_stamp(entry),
                             error_occurred(&job->failure) ? PUBLICATION_FAILED : kind};
  if (kind != PUBLICATION_UNCHANGED || !publisher->is_rechecking)
    BUFFER_PUSH(&publisher->publications, publication);
}

// A run that has to be uploaded is only appended to `runs`, as a TraceId.
static bool publish_one(Publisher *publisher, const Remote *remote, TraceId id, Buffer *runs,
                        Error *error) {
  Job job = {publisher, remote, .old = record_of(remote, id)};
  if (!find_entry(publisher, id, &job.entry, error)) return !error_occurred(error);
  PublicationKind kind = what_is_needed(&job);
  if (kind == PUBLICATION_UPLOADED && entry_is_run(&job.entry)) {
    job_free(&job);
    return BUFFER_PUSH(runs, id) || FAIL_MEMORY(error);
  }
  if (kind != PUBLICATION_UNCHANGED) delete_dissolved_run(&job, error);
  if (kind == PUBLICATION_RELABELLED) {
    Record record = job.old;
    add_record(&job, &record);
  } else if (kind == PUBLICATION_UPLOADED) {
    Trace *trace = open_trace(&job);
    if (trace) upload_trace(&job, trace);
    trace_close(trace);
  }
  note_outcome(&job, kind, error);
  job_free(&job);
  return !error_occurred(error);
}

static bool publish_batches(Publisher *publisher, const TraceId *ids, size_t count, Buffer *runs,
                            Error *error) {
  bool ok = true;
  for (size_t done = 0; ok && done < count;) {
    size_t end = min_size(done + TRACES_IN_BATCH, count);
    Remote remote = {0};
    ok = look_up(publisher, ids + done, end - done, &remote, error);
    while (ok && done < end) {
      ok = publish_one(publisher, &remote, ids[done++], runs, error) &&
           (monotonic_seconds() < publisher->next_commit || commit(publisher, error));
    }
    remote_free(&remote);
    ok = ok && commit(publisher, error);
  }
  return ok;
}

// A run hides its files, so they have to name it before it appears. They are listed once the merge
// is open, so that none of those in it is missed.
static bool publish_run(Publisher *publisher, TraceId id, Buffer *runs, Error *error) {
  Remote remote = {0};
  Buffer files = {0};
  Job job = {publisher, .remote = &remote};
  if (look_up(publisher, &id, 1, &remote, error) && find_entry(publisher, id, &job.entry, error)) {
    job.old = record_of(&remote, id);
    Trace *trace = open_trace(&job);
    if (trace && list_run_files(publisher->store, id, &files, error) &&
        publish_batches(publisher, BUFFER_ITEMS(TraceId, &files), BUFFER_COUNT(TraceId, &files),
                        runs, error)) {
      upload_trace(&job, trace);
    }
    trace_close(trace);
    note_outcome(&job, PUBLICATION_UPLOADED, error);
  }
  job_free(&job);
  buffer_free(&files);
  remote_free(&remote);
  return !error_occurred(error) && commit(publisher, error);
}

bool publisher_publish(Publisher *publisher, const TraceId *ids, size_t count, Error *error) {
  publisher->uploader.server = publisher->server;
  publisher->next_commit = monotonic_seconds() + SECONDS_BETWEEN_COMMITS;
  Buffer runs = {0};
  bool ok = publish_batches(publisher, ids, count, &runs, error);
  publisher->is_rechecking = true;
  for (size_t i = 0; ok && i < BUFFER_COUNT(TraceId, &runs); i++) {
    ok = publish_run(publisher, BUFFER_ITEMS(TraceId, &runs)[i], &runs, error);
  }
  publisher->is_rechecking = false;
  buffer_free(&runs);
  return ok;
}

void publisher_free(Publisher *publisher) {
  uploader_free(&publisher->uploader);
  interner_free(&publisher->taken_keys);
  BUFFERS_FREE(&publisher->records, &publisher->publications);
}
