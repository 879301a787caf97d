// Writes the tables of store/tracefile/schema.h. Nothing here owns memory.
#ifndef TRACED_EXPORT_PARQUET_STORED_TABLES_H
#define TRACED_EXPORT_PARQUET_STORED_TABLES_H

#include "export/parquet/table.h"
#include "store/tracefile/schema.h"

// Begins the file, and adds all rows.
bool stored_table_write(TableFile *file, StoredTableId table);

#endif
