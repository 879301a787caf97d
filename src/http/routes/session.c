// Signing in and out: the page exchanges a token for a cookie.
#include <time.h>

#include "http/guard.h"
#include "http/routes/routes.h"
#include "input/json/scan.h"
#include "input/json/small_json.h"

enum { COOKIE_SECONDS = 30 * 24 * 60 * 60 };

static bool reply_session(Request *request, Error *error) {
  static const char *const ACCESS_NAMES[] = {"none", "read", "write"};
  const Identity *identity = &request->identity;
  Buffer body = {0};
  JsonWriter json = json_writer(&body);
  json_begin_object(&json, NULL);
  json_put_bool(&json, "required", request->service->tokens != NULL);
  json_put_string(&json, "access", ACCESS_NAMES[identity->access]);
  json_put_string(&json, "name", *identity->name ? identity->name : NULL);
  json_end_object(&json);
  buffer_add_char(&body, '\n');
  return reply_buffer(request, MHD_HTTP_OK, JSON_TYPE, &body, error);
}

bool route_get_session(Request *request, Error *error) {
  guard_delay_wrong_token(request);
  return reply_session(request, error);
}

// An https Origin shows that TLS is in use even when a proxy terminates it.
static bool is_secure(const Request *request) {
  return request->service->settings->certificate_file ||
         text_starts_with(text_of(request_header(request, "Origin")), TEXT("https://"));
}

static bool set_cookie(Request *request, const char *value, int seconds, Error *error) {
  const Service *service = request->service;
  Path cookie =
      path_format("%s=%s; Path=%s/; Max-Age=%d; HttpOnly; SameSite=Strict%s", service->cookie_name,
                  value, service->prefix.text, seconds, is_secure(request) ? "; Secure" : "");
  return reply_header(request, "Set-Cookie", cookie.text, error);
}

static bool identify_by_body(Request *request, Error *error) {
  Text value = small_json_get(request_json(request, error), "token");
  if (!json_is_string(value)) {
    return FAIL(error, ERROR_USAGE, "the body must be JSON such as {\"token\": \"...\"}");
  }
  Buffer scratch = {0};
  Text token = json_text(value, &scratch);
  bool ok = buffer_check(&scratch, error);
  if (ok) request->identity = tokens_identify(request->service->tokens, token);
  buffer_free(&scratch);
  request->has_wrong_token = ok && !request->identity.access;
  guard_delay_wrong_token(request);
  return ok &&
         (request->identity.access || FAIL(error, ERROR_UNAUTHORIZED, "that token is not known"));
}

bool route_sign_in(Request *request, Error *error) {
  if (!request->service->tokens) return reply_session(request, error);
  return identify_by_body(request, error) && reply_session(request, error) &&
         set_cookie(request, cookie_for(&request->identity, time(NULL) + COOKIE_SECONDS).text,
                    COOKIE_SECONDS, error);
}

bool route_sign_out(Request *request, Error *error) {
  if (request->service->tokens) request->identity = (Identity){0};
  return reply_session(request, error) && set_cookie(request, "", 0, error);
}
