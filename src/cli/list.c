#include "cli/list.h"

#include "cli/choosing.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "input/json/number.h"
#include "input/json/small_json.h"

typedef struct {
  RowWriter writer;
  Buffer out;
  Buffer *ids;
} Listing;

static int64_t count_warnings(Text summary) {
  int64_t count = 0;
  JsonItems warnings = json_items(small_json_get_array(summary, "warnings"));
  while (json_next_item(&warnings)) count++;
  return count;
}

static bool list_entry(void *context, Entry *entry, Error *error) {
  Listing *listing = context;
  Text summary = buffer_text(&entry->summary);
  Buffer scratch = {0};
  Text format = json_text(small_json_get(summary, "format"), &scratch);
  Text slices = small_json_get(small_json_get(summary, "counts"), "slices");
  const char *run = entry_is_run(entry) ? entry->id.text : entry->run_id.text;
  DateText created = entry_created(entry);
  DateText recorded = entry_recorded(entry);
  bool ok = buffer_check(&scratch, error) &&
            (!listing->ids || BUFFER_PUSH(listing->ids, entry->id) || FAIL_MEMORY(error));
  if (ok) {
    rows_write(&listing->writer,
               VALUES(string_value(entry->id.text), string_value(entry->name), text_value(format),
                      string_value(trace_state_name(entry->state)), string_value(created.text),
                      slices.data ? json_number(slices) : NULL_VALUE,
                      integer_value(count_warnings(summary)), string_value(entry->tags.text),
                      string_value(recorded.text), string_value(run)),
               &listing->out);
  }
  buffer_free(&scratch);
  return ok && console_flush(&listing->out, error);
}

static bool list_published(const Options *options, Store *store, Listing *listing, Error *error) {
  ChosenTraces chosen = {0};
  const Records *records = &chosen.fleet.records;
  Entry entry = {0};
  bool ok = choose_published(&chosen, options, store, 0, error);
  for (size_t i = records_count(records); ok && i-- > 0;) {
    Record record = records_get(records, i);
    ok = record_to_entry(&record, &entry, error) && list_entry(listing, &entry, error);
  }
  entry_clear(&entry);
  chosen_traces_free(&chosen);
  return ok;
}

bool list_print(const Options *options, Store *store, Buffer *ids, Error *error) {
  Listing listing = {.writer.format = options->format, .ids = ids};
  rows_write(&listing.writer,
             VALUES(string_value("id"), string_value("name"), string_value("format"),
                    string_value("state"), string_value("created"), string_value("slices"),
                    string_value("warnings"), string_value("tags"), string_value("recorded"),
                    string_value("run")),
             &listing.out);
  bool ok = options->server.fleet.url
                ? list_published(options, store, &listing, error)
                : catalog_visit_listed(store_catalog(store),
                                       (CatalogPage){.selector = &options->selector}, list_entry,
                                       &listing, error);
  rows_finish(&listing.writer, ok ? NULL : error, &listing.out);
  ok = console_flush(&listing.out, error) && ok;
  rows_free(&listing.writer);
  buffer_free(&listing.out);
  return ok;
}

bool command_list(const Options *options, Store *store, Error *error) {
  return list_print(options, store, NULL, error);
}
