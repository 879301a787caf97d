#include "http/hang_up.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>

#include "http/reply.h"

enum { LINGER_SECONDS = 30, SILENT_SECONDS = 2, POLL_MILLISECONDS = 100, DISCARD_SIZE = 64 << 10 };

// One write is enough: the socket's buffer is empty, and far larger than an error reply.
static void send_bytes(const Request *request, Text bytes) {
  if (!request->service->settings->certificate_file) {
    send(request->socket, bytes.data, bytes.size, MSG_NOSIGNAL);
    return;
  }
  const union MHD_ConnectionInfo *info =
      MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
  if (info) gnutls_record_send(info->tls_session, bytes.data, bytes.size);
}

void hang_up_with_error(Request *request, const Error *error) {
  Buffer body = {0};
  Buffer answer = {0};
  request->status = error_status(error);
  error_body(error, &body);
  buffer_printf(&answer,
                "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: " JSON_TYPE
                "\r\nX-Content-Type-Options: nosniff\r\nContent-Length: %zu\r\n%s\r\n",
                request->status, MHD_get_reason_phrase_for(request->status), body.size,
                error->code == ERROR_UNAUTHORIZED ? "WWW-Authenticate: " CHALLENGE "\r\n" : "");
  buffer_add(&answer, buffer_text(&body));
  if (!body.failed && !answer.failed) send_bytes(request, buffer_text(&answer));
  BUFFERS_FREE(&body, &answer);
}

void hang_up_drain(const Request *request) {
  char discarded[DISCARD_SIZE];
  double start = monotonic_seconds();
  double last_received = start;
  while (!request->service->stopping &&
         monotonic_seconds() < fmin(start + LINGER_SECONDS, last_received + SILENT_SECONDS)) {
    struct pollfd socket = {.fd = request->socket, .events = POLLIN};
    if (poll(&socket, 1, POLL_MILLISECONDS) <= 0) continue;
    last_received = monotonic_seconds();
    ssize_t size = recv(request->socket, discarded, sizeof discarded, MSG_DONTWAIT);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) return;
  }
}
