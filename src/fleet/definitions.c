#include "fleet/definitions.h"

#include "fleet/row_binary.h"

enum { KEYS_IN_QUERY = 50000 };

typedef struct {
  size_t start;  // of its row in `rows`, after the key
  size_t size;   // 0 until it is fetched
  uint32_t id;
  uint32_t generation;
} KeyEntry;

bool fail_incomplete(Error *error) {
  return FAIL(error, ERROR_UNAVAILABLE,
              "ClickHouse lacks rows of a published trace. If none was deleted just now, a shard "
              "has lost data: delete its traces there, and publish them again");
}

static KeyEntry *find_entry(const KeyTable *table, uint64_t key) {
  uint32_t id = interner_find(&table->keys, KEY_OF(key));
  return id ? BUFFER_ITEMS(KeyEntry, &table->entries) + id : NULL;
}

static KeyEntry *add_entry(KeyTable *table, uint64_t key, Error *error) {
  uint32_t id = interner_add(&table->keys, KEY_OF(key), error);
  return id && (buffer_zero_extend(&table->entries, (id + (size_t)1) * sizeof(KeyEntry)) ||
                FAIL_MEMORY(error))
             ? BUFFER_ITEMS(KeyEntry, &table->entries) + id
             : NULL;
}

bool definitions_want(Definitions *definitions, DefinedKind kind, uint64_t key, Error *error) {
  return add_entry(&definitions->tables[kind], key, error) != NULL;
}

static Frame read_frame(RowReader *in, uint64_t *function) {
  *function = get_u64(in);
  Frame frame = {.name = get_nullable_text(in)};
  frame.file = get_nullable_text(in);
  frame.module = get_nullable_text(in);
  frame.category = get_nullable_text(in);
  frame.line_file = get_nullable_text(in);
  frame.line = get_i64(in);
  frame.start_line = get_i64(in);
  frame.start_column = get_i64(in);
  return frame;
}

static bool index_rows(Definitions *definitions, DefinedKind kind, size_t start, Error *error) {
  Text rows = buffer_text(&definitions->rows);
  RowReader in = row_reader(text_after(rows, start));
  while (has_more_rows(&in)) {
    KeyEntry *entry = find_entry(&definitions->tables[kind], get_u64(&in));
    start = rows.size - in.rest.size;
    if (kind == DEFINED_FRAME) {
      read_frame(&in, &(uint64_t){0});
    } else {
      get_bytes(&in, 2 * sizeof(uint64_t));
    }
    if (!entry) return fail_incomplete(error);
    if (entry->size) {
      return FAIL(error, ERROR_UNAVAILABLE, "two different %s in ClickHouse have the same key",
                  kind == DEFINED_FRAME ? "frames" : "stacks");
    }
    *entry = (KeyEntry){start, .size = rows.size - in.rest.size - start};
  }
  return row_reader_check(&in, error);
}

static bool fetch_kind(Definitions *definitions, DefinedKind kind, ClickHouse *server,
                       Error *error) {
  static const char *const QUERIES[] = {
      [DEFINED_FRAME] = "SELECT DISTINCT frame, function, name, file, module, category, line_file,"
                        " line, start_line, start_column FROM frames WHERE ",
      [DEFINED_STACK] = "SELECT DISTINCT stack, parent, frame FROM stacks WHERE "};
  KeyTable *table = &definitions->tables[kind];
  bool ok = true;
  while (ok && table->fetched < interner_count(&table->keys)) {
    size_t count = min_size(interner_count(&table->keys) - table->fetched, KEYS_IN_QUERY);
    size_t start = definitions->rows.size;
    Buffer sql = {0};
    buffer_add(&sql, text_of(QUERIES[kind]));
    sql_add_in(&sql, kind == DEFINED_FRAME ? "frame" : "stack",
               BUFFER_ITEMS(uint64_t, &table->keys.keys) + table->fetched, count);
    ok = clickhouse_select(server, &sql, &definitions->rows, error) &&
         index_rows(definitions, kind, start, error);
    table->fetched += count;
  }
  return ok;
}

bool definitions_fetch(Definitions *definitions, ClickHouse *server, Error *error) {
  return fetch_kind(definitions, DEFINED_FRAME, server, error) &&
         fetch_kind(definitions, DEFINED_STACK, server, error);
}

uint32_t definitions_id(const Definitions *definitions, DefinedKind kind, uint64_t key,
                        Error *error) {
  if (!key) return 0;
  const KeyEntry *entry = find_entry(&definitions->tables[kind], key);
  if (entry && entry->id && entry->generation == definitions->generation) return entry->id;
  return fail_incomplete(error);
}

bool definitions_add(Definitions *definitions, DefinedKind kind, uint64_t key,
                     Dictionary *dictionary, Error *error) {
  KeyEntry *entry = find_entry(&definitions->tables[kind], key);
  if (!entry || !entry->size) return fail_incomplete(error);
  RowReader in = row_reader((Text){definitions->rows.data + entry->start, entry->size});
  entry->generation = definitions->generation;
  if (kind == DEFINED_STACK) {
    StackId parent = definitions_id(definitions, DEFINED_STACK, get_u64(&in), error);
    FrameId frame = definitions_id(definitions, DEFINED_FRAME, get_u64(&in), error);
    entry->id = dictionary_stack(dictionary, parent, frame, error);
    return entry->id && !error_occurred(error);
  }
  uint64_t function_key;
  Frame frame = read_frame(&in, &function_key);
  entry->id = dictionary_frame(dictionary, &frame, error);
  KeyEntry *function =
      entry->id ? add_entry(&definitions->tables[DEFINED_FUNCTION], function_key, error) : NULL;
  if (function) {
    *function = (KeyEntry){.id = dictionary_function_of(dictionary, entry->id), entry->generation};
  }
  return function != NULL;
}

size_t definitions_count(const Definitions *definitions) {
  return (size_t)interner_count(&definitions->tables[DEFINED_FRAME].keys) +
         interner_count(&definitions->tables[DEFINED_STACK].keys);
}

void definitions_free(Definitions *definitions) {
  for (DefinedKind kind = 0; kind < DEFINED_KIND_COUNT; kind++) {
    interner_free(&definitions->tables[kind].keys);
    buffer_free(&definitions->tables[kind].entries);
  }
  buffer_free(&definitions->rows);
  *definitions = (Definitions){0};
}
