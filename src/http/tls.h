// The certificate and key that libmicrohttpd serves HTTPS with. A zeroed TlsFiles is empty, and its
// owner calls tls_files_free.
#ifndef TRACED_HTTP_TLS_H
#define TRACED_HTTP_TLS_H

#include "http/settings.h"

// Each is PEM text that ends in a NUL.
typedef struct {
  Buffer certificate;
  Buffer key;
} TlsFiles;

// Leaves `files` empty if the settings name none. Checks that the two form a valid pair, because
// libmicrohttpd would not say what is wrong.
bool tls_files_load(const ServerSettings *settings, TlsFiles *files, Error *error);

void tls_files_free(TlsFiles *files);

#endif
