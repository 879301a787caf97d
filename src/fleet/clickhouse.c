#include "fleet/clickhouse.h"

#include <ctype.h>
#include <curl/curl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/numbers.h"

enum { CONNECT_SECONDS = 10, MAX_COMPLAINT_SIZE = 4096, DEFAULT_MAX_QUERY_SIZE = 256 << 10 };

struct ClickHouse {
  CURL *curl;
  struct curl_slist *headers;
  Buffer url;  // without the database, and ready for another parameter
  char address[300];
  char database[256];
  Progress progress;
};

typedef struct {
  const char *parameters;
  Text body;
  bool is_insert;
  bool needs_no_database;
  ErrorCode code_of_refusal;
  ReplySink sink;  // may be NULL
  void *context;
} Call;

typedef struct {
  ClickHouse *server;
  const Call *call;
  Buffer complaint;
  Error *error;
} Transfer;

void sql_add_text(Buffer *sql, Text text) {
  buffer_add_char(sql, '\'');
  for (size_t i = 0; i < text.size; i++) {
    unsigned char byte = (unsigned char)text.data[i];
    buffer_printf(sql, isalnum(byte) ? "%c" : "\\x%02X", byte);
  }
  buffer_add_char(sql, '\'');
}

void sql_add_keys(Buffer *sql, const uint64_t *keys, size_t count) {
  buffer_add(sql, TEXT("CAST('["));
  for (size_t i = 0; i < count; i++) {
    buffer_printf(sql, i ? ",%llu" : "%llu", (unsigned long long)keys[i]);
  }
  buffer_add(sql, TEXT("]' AS Array(UInt64))"));
}

void sql_add_in(Buffer *sql, const char *expression, const uint64_t *keys, size_t count) {
  buffer_printf(sql, "%s IN (SELECT arrayJoin(", expression);
  sql_add_keys(sql, keys, count);
  buffer_add(sql, TEXT("))"));
}

bool sql_is_plain_name(Text name, const char *others) {
  for (size_t i = 0; i < name.size; i++) {
    char c = name.data[i];
    if (!isalnum((unsigned char)c) && !(c && strchr(others, c))) return false;
  }
  return name.size > 0;
}

static bool refuse_credentials(Error *error) {
  return FAIL(error, ERROR_USAGE,
              "the URL of --clickhouse must hold no credentials, since others can read a command "
              "line; use --clickhouse-credentials, or CLICKHOUSE_USER and CLICKHOUSE_PASSWORD");
}

static bool read_parameter(ClickHouse *server, Text parameter, Error *error) {
  if (text_starts_with(parameter, TEXT("password=")) || text_starts_with(parameter, TEXT("user=")))
    return refuse_credentials(error);
  if (!text_starts_with(parameter, TEXT("database="))) {
    buffer_printf(&server->url, "%.*s&", (int)parameter.size, parameter.data);
    return true;
  }
  Text name = text_after(parameter, strlen("database="));
  snprintf(server->database, sizeof server->database, "%.*s", (int)name.size, name.data);
  return (name.size < sizeof server->database && sql_is_plain_name(name, "_-")) ||
         FAIL(error, ERROR_USAGE, "the name of a database may have letters, digits, _ and -");
}

static bool read_url(ClickHouse *server, const char *text, Error *error) {
  enum { SCHEME, HOST, PORT, PATH, QUERY, USER, PART_COUNT };
  static const CURLUPart PARTS[] = {CURLUPART_SCHEME, CURLUPART_HOST,  CURLUPART_PORT,
                                    CURLUPART_PATH,   CURLUPART_QUERY, CURLUPART_USER};
  char *parts[PART_COUNT] = {0};
  CURLU *url = curl_url();
  if (!url) return FAIL_MEMORY(error);
  if (curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK) {
    for (int i = 0; i < PART_COUNT; i++) curl_url_get(url, PARTS[i], &parts[i], CURLU_DEFAULT_PORT);
  }
  bool ok = (parts[SCHEME] && parts[HOST] && parts[PORT] && parts[PATH] &&
             (!strcmp(parts[SCHEME], "http") || !strcmp(parts[SCHEME], "https"))) ||
            FAIL(error, ERROR_USAGE, "--clickhouse needs a URL such as http://localhost:8123");
  ok = ok && (!parts[USER] || refuse_credentials(error));
  if (ok) {
    snprintf(server->address, sizeof server->address, "%s:%s", parts[HOST], parts[PORT]);
    buffer_printf(&server->url, "%s://%s%s?", parts[SCHEME], server->address, parts[PATH]);
  }
  for (const char *at = parts[QUERY]; ok && at && *at;) {
    Text parameter = {at, strcspn(at, "&")};
    ok = read_parameter(server, parameter, error);
    at += parameter.size + (at[parameter.size] == '&');
  }
  for (int i = 0; i < PART_COUNT; i++) curl_free(parts[i]);
  curl_url_cleanup(url);
  return ok && buffer_check(&server->url, error);
}

static bool set_account(CURL *curl, const char *user, const char *password, Error *error) {
  return (curl_easy_setopt(curl, CURLOPT_USERNAME, user ? user : "default") == CURLE_OK &&
          curl_easy_setopt(curl, CURLOPT_PASSWORD, password ? password : "") == CURLE_OK) ||
         FAIL_MEMORY(error);
}

static bool read_credentials(CURL *curl, const char *path, Error *error) {
  if (!path) {
    const char *user = getenv("CLICKHOUSE_USER");
    const char *password = getenv("CLICKHOUSE_PASSWORD");
    return (!user && !password) || set_account(curl, user, password, error);
  }
  Buffer line = {0};
  bool ok = file_load(path, &line, error);
  if (ok) {
    line.data[strcspn(line.data, "\r\n")] = '\0';
    char *colon = strchr(line.data, ':');
    if (colon) *colon = '\0';
    ok = colon ? set_account(curl, line.data, colon + 1, error)
               : FAIL(error, ERROR_USAGE, "%s must start with a line USER:PASSWORD", path);
  }
  buffer_free(&line);
  return ok;
}

static long status_of(const ClickHouse *server) {
  long status = 0;
  curl_easy_getinfo(server->curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

static size_t take_piece(char *data, size_t unit, size_t count, void *context) {
  Transfer *transfer = context;
  const Call *call = transfer->call;
  Text piece = {data, unit * count};
  if (status_of(transfer->server) != 200) {
    if (transfer->complaint.size < MAX_COMPLAINT_SIZE) buffer_add(&transfer->complaint, piece);
    return piece.size;
  }
  return !call->sink || call->sink(call->context, piece, transfer->error) ? piece.size : 0;
}

static int check_wanted(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
  (void)a, (void)b, (void)c, (void)d;
  Transfer *transfer = context;
  return !progress_update(&transfer->server->progress, 0, transfer->error);
}

static void start_curl(void) { curl_global_init(CURL_GLOBAL_DEFAULT); }

ClickHouse *clickhouse_open(const FleetSettings *settings, Progress progress, double time_limit,
                            Error *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_curl);
  ClickHouse *server = allocate(sizeof *server, error);
  if (!server) return NULL;
  server->progress = progress;
  CURL *curl = server->curl = curl_easy_init();
  server->headers = curl_slist_append(NULL, "Expect:");
  bool ok = curl && server->headers &&
            curl_slist_append(server->headers, "Content-Type: application/octet-stream");
  if (!(ok || FAIL_MEMORY(error)) || !read_url(server, settings->url, error) ||
      !read_credentials(curl, settings->credentials_file, error)) {
    clickhouse_close(server);
    return NULL;
  }
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, server->headers);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(time_limit * 1000));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_piece);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_wanted);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  return server;
}

const char *clickhouse_database(const ClickHouse *server) {
  return *server->database ? server->database : NULL;
}

// Keeps the gist of "Code: 60, e.displayText() = DB::Exception: GIST, e.what() = DB::Exception".
static bool fail_refused(const Transfer *transfer, Error *error) {
  Text text = buffer_text(&transfer->complaint);
  bool lacks_tables = text_starts_with(text, TEXT("Code: 60")) && !is_digit(text.data[8]) &&
                      transfer->call->code_of_refusal != ERROR_SQL;
  const char *start = text_find(text, TEXT("Exception: "));
  if (start) text = text_between(start + strlen("Exception: "), text.data + text.size);
  const char *end = text_find(text, TEXT(", e.what()"));
  if (end) text = text_between(text.data, end);
  while (text.size && isspace((unsigned char)text.data[text.size - 1])) text.size--;
  return FAIL(error, transfer->call->code_of_refusal, "ClickHouse at %s answered %ld: %.*s%s",
              transfer->server->address, status_of(transfer->server), (int)min_size(text.size, 400),
              text.data,
              lacks_tables ? " `traced publish` makes the tables, on one shard at a time" : "");
}

static bool send_call(Transfer *transfer, const char *url, Error *error) {
  const Call *call = transfer->call;
  ClickHouse *server = transfer->server;
  CURL *curl = server->curl;
  if (curl_easy_setopt(curl, CURLOPT_URL, url) != CURLE_OK) return FAIL_MEMORY(error);
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->body.data);
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
  // libcurl repeats a request if a connection that it has reused breaks.
  curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)call->is_insert);
  curl_easy_setopt(curl, CURLOPT_MAXCONNECTS, 1L);
  CURLcode result = curl_easy_perform(curl);
  if (result != CURLE_OK) {
    return FAIL(error, ERROR_UNAVAILABLE, "no answer from ClickHouse at %s: %s", server->address,
                curl_easy_strerror(result));
  }
  if (status_of(server) == 200) return true;
  return (buffer_pad(&transfer->complaint) || FAIL_MEMORY(error)) && fail_refused(transfer, error);
}

static bool call_server(ClickHouse *server, const Call *call, Error *error) {
  if (error_occurred(error)) return false;
  Transfer transfer = {server, call, .error = error};
  Buffer url = {0};
  buffer_add(&url, buffer_text(&server->url));
  if (*server->database && !call->needs_no_database)
    buffer_printf(&url, "database=%s&", server->database);
  // A shard gets the query with its aliases spelled out, which makes it longer.
  if (!call->is_insert && call->body.size > DEFAULT_MAX_QUERY_SIZE / 4)
    buffer_printf(&url, "max_query_size=%zu&", 4 * call->body.size);
  buffer_printf(&url, "wait_end_of_query=1&skip_unavailable_shards=0%s", call->parameters);
  bool ok = buffer_check(&url, error) && send_call(&transfer, url.data, error);
  BUFFERS_FREE(&url, &transfer.complaint);
  return ok;
}

static bool keep_piece(void *rows, Text piece, Error *error) {
  return buffer_add(rows, piece) || FAIL_MEMORY(error);
}

static bool run(ClickHouse *server, Buffer *sql, Buffer *rows, bool needs_no_database,
                Error *error) {
  if (rows) buffer_add(sql, TEXT(" FORMAT RowBinary"));
  Call call = {
      "",  buffer_text(sql), false, needs_no_database, ERROR_UNAVAILABLE, rows ? keep_piece : NULL,
      rows};
  bool ok = buffer_check(sql, error) && call_server(server, &call, error);
  buffer_free(sql);
  return ok;
}

bool clickhouse_select(ClickHouse *server, Buffer *sql, Buffer *rows, Error *error) {
  return run(server, sql, rows, false, error);
}

bool clickhouse_manage(ClickHouse *server, Buffer *sql, Buffer *rows, Error *error) {
  return run(server, sql, rows, true, error);
}

bool clickhouse_insert(ClickHouse *server, const char *table, Text rows, Error *error) {
  Path parameters =
      path_format("&insert_distributed_sync=1&query=INSERT+INTO+%s+FORMAT+RowBinary", table);
  Call call = {parameters.text, rows, .is_insert = true, .code_of_refusal = ERROR_UNAVAILABLE};
  return call_server(server, &call, error);
}

bool clickhouse_stream(ClickHouse *server, Text sql, ReplySink sink, void *context, Error *error) {
  Call call = {"&readonly=2", sql, .code_of_refusal = ERROR_SQL, sink, context};
  return call_server(server, &call, error);
}

void clickhouse_close(ClickHouse *server) {
  if (!server) return;
  curl_easy_cleanup(server->curl);
  curl_slist_free_all(server->headers);
  buffer_free(&server->url);
  free(server);
}
