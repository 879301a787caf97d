#include "sql/tokens.h"

#include <sqlite3.h>

const char *sql_skip_space(const char *sql) {
  for (;;) {
    sql += strspn(sql, " \t\r\n\f");
    bool is_line_comment = !strncmp(sql, "--", 2);
    if (!is_line_comment && strncmp(sql, "/*", 2) != 0) return sql;
    const char *closer = is_line_comment ? "\n" : "*/";
    const char *end = strstr(sql + 2, closer);
    sql = end ? end + strlen(closer) : strchr(sql, '\0');
  }
}

static bool is_word_character(char c) {
  return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
         c & 0x80;
}

static bool is_quote(char c) { return c == '\'' || c == '"' || c == '`' || c == '['; }

// Inside quotes, a doubled quote is an escaped one.
static const char *skip_quoted(const char *at) {
  char closer = *at == '[' ? ']' : *at;
  do {
    at = strchrnul(at + 1, closer);
    if (*at) at++;
  } while (*at == closer && closer != ']');
  return at;
}

Text sql_next_token(const char **sql) {
  const char *start = sql_skip_space(*sql);
  const char *end = start;
  while (is_word_character(*end)) end++;
  if (end == start && *start) end = is_quote(*start) ? skip_quoted(start) : start + 1;
  *sql = end;
  return text_between(start, end);
}

Text token_unquoted(Text token) {
  return token.size >= 2 && is_quote(*token.data) ? (Text){token.data + 1, token.size - 2} : token;
}

bool token_is_one_of(Text token, const char *words) {
  for (size_t size; (size = strcspn(words, " ")); words += size + 1) {
    if (size == token.size && !sqlite3_strnicmp(words, token.data, (int)size)) return true;
  }
  return false;
}
