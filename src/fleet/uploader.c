#include "fleet/uploader.h"

enum { MAX_PENDING_SIZE = 16 << 20, MAX_REMEMBERED_KEYS = 1 << 20 };

Path uploader_table_name(size_t table) {
  static const char *const OTHERS[] = {"frames", "stacks", "stored_trees", "stored_totals"};
  return table < COPIED_TABLE_COUNT ? path_format("stored_%s", COPIED_TABLES[table].name)
                                    : path_format("%s", OTHERS[table - COPIED_TABLE_COUNT]);
}

bool uploader_count_row(Uploader *uploader, size_t size, Error *error) {
  uploader->row_count++;
  uploader->pending_size += size;
  return uploader->pending_size < MAX_PENDING_SIZE || uploader_flush(uploader, error);
}

bool uploader_is_new(Uploader *uploader, Text contents, Error *error) {
  if (interner_count(&uploader->sent) == MAX_REMEMBERED_KEYS) interner_free(&uploader->sent);
  uint32_t known = interner_count(&uploader->sent);
  return interner_add(&uploader->sent, contents, error) > known;
}

bool uploader_flush(Uploader *uploader, Error *error) {
  Error *failure = &uploader->failure;
  for (size_t table = 0; table < UPLOAD_TABLE_COUNT; table++) {
    Buffer *rows = &uploader->pending[table];
    if (buffer_check(rows, failure) && rows->size) {
      clickhouse_insert(uploader->server, uploader_table_name(table).text, buffer_text(rows),
                        failure);
    }
    buffer_free(rows);
  }
  uploader->pending_size = 0;
  return !error_occurred(failure) || FAIL_WITH(error, failure);
}

void uploader_free(Uploader *uploader) {
  for (size_t table = 0; table < UPLOAD_TABLE_COUNT; table++)
    buffer_free(&uploader->pending[table]);
  interner_free(&uploader->sent);
}
