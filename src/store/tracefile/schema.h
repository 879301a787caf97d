// The tables of a trace's file, each described once. The CREATE TABLE statements, the row types,
// the merge and the SQLite export all come from STORED_TABLES. Nothing here owns memory.
//
// Rows are built by column name. A misspelt name does not compile, and an omitted column is NULL:
//
//     trace_writer_insert(writer, STORED_ROW(heaps, .id = id_value(1), .name = name), error);
//
// The file holds only data: the views and virtual tables of sql/ come from the program. Ids count
// from 1, and times are nanoseconds. docs/store.md explains the blobs and how to change a table.
#ifndef TRACED_STORE_TRACEFILE_SCHEMA_H
#define TRACED_STORE_TRACEFILE_SCHEMA_H

#include "base/buffer.h"
#include "store/db/inserter.h"

// How a merge treats a table. All but MERGE_APPEND need code in merge/merge_part.c.
typedef enum {
  MERGE_APPEND,   // the rows of all parts are concatenated, and each part's ids are shifted
  MERGE_ADJUST,   // like MERGE_APPEND, but the merge computes some columns anew
  MERGE_INTERN,   // equal rows of different parts become one row, and ids are mapped to it
  MERGE_REBUILD,  // not copied: the trace writer derives it from the merged events
} MergeRule;

// How the SQLite export treats a table. Parquet has every table whose name does not start with _.
typedef enum {
  EXPORT_COPY,        // copied whole
  EXPORT_CALL_GRAPH,  // copied for the selected sources only; it needs a column source_id
  EXPORT_REWRITE,     // has the same columns, but code in the export makes the rows
  EXPORT_OMIT,        // not copied
} ExportRule;

// How a table is stored. One that may have millions of rows is packed: it is stored in _pages, and
// is a virtual table to SQL. It can hold no blobs, and its ids must have no gaps.
typedef enum { STORE_ROWS, STORE_PACKED } Storage;

// TABLE(name, MergeRule, ExportRule, Storage, columns) describes a table. The columns are, in their
// stored order:
//
//     COLUMN(name, type)      a plain value; with the type "" it may be of any type
//     ID(name, type, table)   an id of a row of `table`, which a merge translates; 0 and NULL stay
//
// clang-format off
#define STORED_TABLES(TABLE, COLUMN, ID)                                                           \
  /* One row. Both columns are NULL if no event has a time. */                                     \
  TABLE(trace_bounds, MERGE_REBUILD, EXPORT_COPY, STORE_ROWS,                                      \
        COLUMN(start_ts, "INTEGER")                                                                \
        COLUMN(end_ts, "INTEGER"))                                                                 \
                                                                                                   \
  /* A merge computes clock_shift, and may replace the name. */                                    \
  TABLE(sources, MERGE_ADJUST, EXPORT_COPY, STORE_ROWS,                                            \
        ID(id, "INTEGER PRIMARY KEY", sources)                                                     \
        COLUMN(name, "TEXT")                                                                       \
        COLUMN(format, "TEXT")                                                                     \
        COLUMN(clock_shift, "INTEGER")                                                             \
        COLUMN(has_stacks, "INTEGER")                                                              \
        COLUMN(label, "TEXT")          /* such as "rank 3" */                                      \
        COLUMN(clock_base, "INTEGER")) /* the Unix time of the file's time 0, if known */          \
                                                                                                   \
  TABLE(metadata, MERGE_APPEND, EXPORT_COPY, STORE_ROWS,                                           \
        ID(source_id, "INTEGER", sources)                                                          \
        COLUMN(key, "TEXT")                                                                        \
        COLUMN(value, ""))                                                                         \
                                                                                                   \
  TABLE(warnings, MERGE_APPEND, EXPORT_COPY, STORE_ROWS,                                           \
        COLUMN(kind, "TEXT")                                                                       \
        COLUMN(count, "INTEGER")                                                                   \
        COLUMN(first_offset, "INTEGER")                                                            \
        COLUMN(message, "TEXT")                                                                    \
        ID(source_id, "INTEGER", sources))                                                         \
                                                                                                   \
  /* A pid or tid is an integer, or text if the input has text. */                                 \
  TABLE(processes, MERGE_APPEND, EXPORT_COPY, STORE_ROWS,                                          \
        ID(id, "INTEGER PRIMARY KEY", processes)                                                   \
        COLUMN(pid, "")                                                                            \
        COLUMN(name, "TEXT")                                                                       \
        ID(source_id, "INTEGER", sources)                                                          \
        COLUMN(labels, "TEXT")                                                                     \
        COLUMN(sort_index, "INTEGER"))                                                             \
                                                                                                   \
  TABLE(threads, MERGE_APPEND, EXPORT_COPY, STORE_ROWS,                                            \
        ID(id, "INTEGER PRIMARY KEY", threads)                                                     \
        COLUMN(tid, "")                                                                            \
        COLUMN(name, "TEXT")                                                                       \
        ID(process_id, "INTEGER", processes)                                                       \
        COLUMN(sort_index, "INTEGER"))                                                             \
                                                                                                   \
  TABLE(tracks, MERGE_APPEND, EXPORT_COPY, STORE_ROWS,                                             \
        ID(id, "INTEGER PRIMARY KEY", tracks)                                                      \
        COLUMN(kind, "TEXT")                                                                       \
        COLUMN(name, "TEXT")                                                                       \
        ID(thread_id, "INTEGER", threads)                                                          \
        ID(process_id, "INTEGER", processes)                                                       \
        ID(overflow_of, "INTEGER", tracks)                                                         \
        COLUMN(event_count, "INTEGER")                                                             \
        COLUMN(max_depth, "INTEGER")                                                               \
        ID(source_id, "INTEGER", sources))                                                         \
                                                                                                   \
  TABLE(functions, MERGE_INTERN, EXPORT_COPY, STORE_PACKED,                                        \
        ID(id, "INTEGER PRIMARY KEY", functions)                                                   \
        COLUMN(name, "TEXT")                                                                       \
        COLUMN(file, "TEXT")                                                                       \
        COLUMN(module, "TEXT")                                                                     \
        COLUMN(start_line, "INTEGER")                                                              \
        COLUMN(start_column, "INTEGER"))                                                           \
                                                                                                   \
  TABLE(frames, MERGE_INTERN, EXPORT_COPY, STORE_PACKED,                                           \
        ID(id, "INTEGER PRIMARY KEY", frames)                                                      \
        ID(function_id, "INTEGER", functions)                                                      \
        COLUMN(name, "TEXT")                                                                       \
        COLUMN(file, "TEXT")                                                                       \
        COLUMN(line, "INTEGER")                                                                    \
        COLUMN(module, "TEXT")                                                                     \
        COLUMN(category, "TEXT")                                                                   \
        COLUMN(address, "INTEGER") /* as in frame.h; negative from 2^63 on */                      \
        ID(mapping_id, "INTEGER", mappings))                                                       \
                                                                                                   \
  TABLE(mappings, MERGE_INTERN, EXPORT_COPY, STORE_PACKED,                                         \
        ID(id, "INTEGER PRIMARY KEY", mappings)                                                    \
        COLUMN(file, "TEXT")                                                                       \
        COLUMN(build_id, "TEXT")                                                                   \
        COLUMN(address_kind, "TEXT"))                                                              \
                                                                                                   \
  /* A parent's id is lower than its children's. An export has the stacks after filtering. */      \
  TABLE(stacks, MERGE_INTERN, EXPORT_REWRITE, STORE_PACKED,                                        \
        ID(id, "INTEGER PRIMARY KEY", stacks)                                                      \
        ID(parent_id, "INTEGER", stacks)                                                           \
        ID(frame_id, "INTEGER", frames)                                                            \
        COLUMN(depth, "INTEGER"))                                                                  \
                                                                                                   \
  TABLE(metrics, MERGE_INTERN, EXPORT_COPY, STORE_ROWS,                                            \
        ID(id, "INTEGER PRIMARY KEY", metrics)                                                     \
        COLUMN(name, "TEXT")                                                                       \
        COLUMN(unit, "TEXT")                                                                       \
        COLUMN(is_default, "INTEGER"))                                                             \
                                                                                                   \
  /* An exported allocation has its heap's name instead. */                                        \
  TABLE(heaps, MERGE_INTERN, EXPORT_OMIT, STORE_ROWS,                                              \
        ID(id, "INTEGER PRIMARY KEY", heaps)                                                       \
        COLUMN(name, "TEXT"))                                                                      \
                                                                                                   \
  /* Totals of slices, so that a view of the whole trace need not read the events. */              \
  TABLE(slice_totals, MERGE_APPEND, EXPORT_OMIT, STORE_PACKED,                                     \
        ID(track_id, "INTEGER", tracks)                                                            \
        ID(stack_id, "INTEGER", stacks)                                                            \
        COLUMN(count, "INTEGER")                                                                   \
        COLUMN(dur, "INTEGER")                                                                     \
        COLUMN(self_dur, "INTEGER"))                                                               \
                                                                                                   \
  /* The totals of a track's first `slice_count` slices are `row_count` rows of */                 \
  /* _checkpoint_totals, which has those of all checkpoints, in the same order. */                 \
  TABLE(_checkpoints, MERGE_APPEND, EXPORT_OMIT, STORE_PACKED,                                     \
        ID(track_id, "INTEGER", tracks)                                                            \
        COLUMN(slice_count, "INTEGER")                                                             \
        COLUMN(row_count, "INTEGER"))                                                              \
                                                                                                   \
  TABLE(_checkpoint_totals, MERGE_APPEND, EXPORT_OMIT, STORE_PACKED,                               \
        ID(stack_id, "INTEGER", stacks)                                                            \
        COLUMN(count, "INTEGER")                                                                   \
        COLUMN(dur, "INTEGER"))                                                                    \
                                                                                                   \
  /* Totals of samples and allocations: the self value of each stack. */                           \
  TABLE(stack_totals, MERGE_APPEND, EXPORT_OMIT, STORE_PACKED,                                     \
        ID(thread_id, "INTEGER", threads)                                                          \
        ID(stack_id, "INTEGER NOT NULL", stacks) /* 0 for events without a stack */                \
        ID(metric_id, "INTEGER", metrics)                                                          \
        COLUMN(value, ""))                                                                         \
                                                                                                   \
  /* function_totals and call_edges are for sources that record a call graph and no stacks. */     \
  TABLE(function_totals, MERGE_APPEND, EXPORT_CALL_GRAPH, STORE_PACKED,                            \
        ID(source_id, "INTEGER", sources)                                                          \
        ID(function_id, "INTEGER", functions)                                                      \
        ID(metric_id, "INTEGER", metrics)                                                          \
        COLUMN(self, "")                                                                           \
        COLUMN(total, ""))                                                                         \
                                                                                                   \
  TABLE(call_edges, MERGE_APPEND, EXPORT_CALL_GRAPH, STORE_PACKED,                                 \
        ID(source_id, "INTEGER", sources)                                                          \
        ID(caller_id, "INTEGER", functions)                                                        \
        ID(callee_id, "INTEGER", functions)                                                        \
        ID(metric_id, "INTEGER", metrics)                                                          \
        COLUMN(value, ""))                                                                         \
                                                                                                   \
  /* The costs of a call graph by source line, which the frame gives. `in_calls` is the */         \
  /* inclusive cost of the calls that the line makes. */                                           \
  TABLE(line_totals, MERGE_APPEND, EXPORT_CALL_GRAPH, STORE_PACKED,                                \
        ID(source_id, "INTEGER", sources)                                                          \
        ID(frame_id, "INTEGER", frames)                                                            \
        ID(metric_id, "INTEGER", metrics)                                                          \
        COLUMN(self, "INTEGER")                                                                    \
        COLUMN(in_calls, "INTEGER"))                                                               \
                                                                                                   \
  /* Source text from the input or its archive. Without a source_id, it is for all sources. */     \
  TABLE(_source_files, MERGE_APPEND, EXPORT_OMIT, STORE_ROWS,                                      \
        ID(source_id, "INTEGER", sources)                                                          \
        COLUMN(path, "TEXT")                                                                       \
        COLUMN(text, "BLOB"))                                                                      \
                                                                                                   \
  /* A block holds `count` events of one kind and one owner, from first_id on, sorted by key. */   \
  TABLE(_blocks, MERGE_REBUILD, EXPORT_OMIT, STORE_ROWS,                                           \
        COLUMN(id, "INTEGER PRIMARY KEY")                                                          \
        COLUMN(kind, "INTEGER")                                                                    \
        COLUMN(owner_id, "INTEGER") /* track; thread for samples and allocations; 0 for flows */   \
        COLUMN(first_id, "INTEGER")                                                                \
        COLUMN(count, "INTEGER")                                                                   \
        COLUMN(first_key, "INTEGER") /* the key is the time, or for flows a slice's id */          \
        COLUMN(last_key, "INTEGER")                                                                \
        COLUMN(latest_end, "INTEGER")                                                              \
        COLUMN(longest_dur, "INTEGER"))                                                            \
                                                                                                   \
  /* The id is 16 times the block's id plus the column's number. A column of zeros has no row. */  \
  TABLE(_columns, MERGE_REBUILD, EXPORT_OMIT, STORE_ROWS,                                          \
        COLUMN(id, "INTEGER PRIMARY KEY")                                                          \
        COLUMN(data, "BLOB"))                                                                      \
                                                                                                   \
  /* The total duration of those children of a slice that are stored in later blocks. */           \
  TABLE(_late_children, MERGE_REBUILD, EXPORT_OMIT, STORE_ROWS,                                    \
        COLUMN(slice_id, "INTEGER PRIMARY KEY")                                                    \
        COLUMN(dur, "INTEGER"))                                                                    \
                                                                                                   \
  /* The args and thread times of events, in input order. A row is a chunk of many records, */     \
  /* and the ids count records, not rows. */                                                       \
  TABLE(_details, MERGE_APPEND, EXPORT_OMIT, STORE_ROWS,                                           \
        ID(first_id, "INTEGER PRIMARY KEY", _details)                                              \
        COLUMN(data, "BLOB"))                                                                      \
                                                                                                   \
  /* A column beyond column_count, which a later release added, reads as NULL. */                  \
  TABLE(_packed_tables, MERGE_REBUILD, EXPORT_OMIT, STORE_ROWS,                                    \
        COLUMN(id, "INTEGER PRIMARY KEY")                                                          \
        COLUMN(name, "TEXT")                                                                       \
        COLUMN(row_count, "INTEGER")                                                               \
        COLUMN(column_count, "INTEGER"))                                                           \
                                                                                                   \
  /* One column of one page of a packed table. page_column_id gives the id. */                     \
  TABLE(_pages, MERGE_REBUILD, EXPORT_OMIT, STORE_ROWS,                                            \
        COLUMN(id, "INTEGER PRIMARY KEY")                                                          \
        COLUMN(types, "BLOB")                                                                      \
        COLUMN(numbers, "BLOB")                                                                    \
        COLUMN(texts, "BLOB"))
// clang-format on

// TABLE_sources, TABLE_frames and so on.
#define AS_ENUMERATOR(name, ...) TABLE_##name,
typedef enum { STORED_TABLES(AS_ENUMERATOR, , ) STORED_TABLE_COUNT } StoredTableId;
#undef AS_ENUMERATOR

// Row_sources, Row_frames and so on: a Value for each column, both by name and as an array.
#define AS_MEMBER(name, ...) Value name;
#define AS_ROW_TYPE(name, merge, export, storage, members)  \
  typedef union {                                           \
    struct {                                                \
      members                                               \
    };                                                      \
    Value values[sizeof(struct {members}) / sizeof(Value)]; \
  } Row_##name;                                             \
  _Static_assert(sizeof(Row_##name) <= sizeof(Value[MAX_INSERTER_COLUMNS]), "too many columns");
STORED_TABLES(AS_ROW_TYPE, AS_MEMBER, AS_MEMBER)
#undef AS_ROW_TYPE
#undef AS_MEMBER

typedef struct {
  const char *name;
  const char *type;
  bool is_id;
  StoredTableId id_of;  // only if is_id
} StoredColumn;

typedef struct {
  const char *name;
  MergeRule merge;
  ExportRule export;
  Storage storage;
  const StoredColumn *columns;
  size_t column_count;
} StoredTable;

extern const StoredTable SCHEMA[STORED_TABLE_COUNT];

typedef struct {
  StoredTableId table;
  const Value *values;  // one for each column
} StoredRow;

// The row is valid until the end of the enclosing block.
#define STORED_ROW(table, ...) ((StoredRow){TABLE_##table, (const Row_##table){__VA_ARGS__}.values})

// The index of a column in its table.
#define COLUMN_OF(table, column) ((int)(offsetof(Row_##table, column) / sizeof(Value)))

// Whether the table's first column is its own id.
static inline bool schema_has_ids(StoredTableId table) {
  return SCHEMA[table].columns[0].is_id && SCHEMA[table].columns[0].id_of == table;
}

// Appends the CREATE TABLE statement of an ordinary table, and leaves `sql` NUL-terminated.
void schema_add_create(Buffer *sql, StoredTableId table);

// Runs that statement.
bool schema_create_table(sqlite3 *db, StoredTableId table, Error *error);

bool schema_insert(Inserter *inserter, StoredRow row, Error *error);

// Appends "SELECT a, b, c FROM table", with all of a table's columns in their order, and leaves
// `sql` NUL-terminated. A column for which `expressions` has a text is computed by that SQL
// expression instead. If its `values` is NULL, no column is.
void schema_add_select(Buffer *sql, StoredRow expressions);

// Appends only the "a, b, c" of schema_add_select.
void schema_add_columns(Buffer *sql, StoredRow expressions);

#endif
