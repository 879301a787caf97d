AC_INIT([traced], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define -Wall])
AM_SILENT_RULES([yes])

# -O3 vectorises the loops over columns.
: "${CFLAGS=-O3 -g}"
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([DEPS],
  [libmicrohttpd >= 0.9.74 zlib sqlite3 >= 3.38 libzstd >= 1.4 libxxhash >= 0.8
   libarchive >= 3.4 libpcre2-8 >= 10.34 gnutls >= 3.6 libdw >= 0.188 libelf libcurl >= 7.74])

# The demangler of binutils, which has no pkg-config file.
AC_CHECK_LIB([iberty], [cplus_demangle], [DEPS_LIBS="$DEPS_LIBS -liberty"],
  [AC_MSG_ERROR([libiberty is not installed])])

# The shared SQLite library calls its own functions indirectly, which slows every row of a query.
AC_ARG_ENABLE([static-sqlite],
  [AS_HELP_STRING([--disable-static-sqlite], [link the shared SQLite, as a package should])])
static_sqlite=`$PKG_CONFIG --variable=libdir sqlite3`/libsqlite3.a
AS_IF([test "$enable_static_sqlite" != no && test -f "$static_sqlite"],
  [DEPS_LIBS=`echo " $DEPS_LIBS " | sed "s| -lsqlite3 | -l:libsqlite3.a |"`])

AC_ARG_WITH([isal],
  [AS_HELP_STRING([--without-isal], [inflate with zlib even if ISA-L is installed])],
  [], [with_isal=check])
AS_IF([test "$with_isal" != no],
  [PKG_CHECK_MODULES([ISAL], [libisal],
    [AC_DEFINE([HAVE_ISAL], [1], [Inflate with ISA-L.])],
    [AS_IF([test "$with_isal" = yes], [AC_MSG_ERROR([ISA-L is not installed])])])])

AC_ARG_WITH([systemd],
  [AS_HELP_STRING([--without-systemd], [build without systemd's readiness and socket activation])],
  [], [with_systemd=check])
AS_IF([test "$with_systemd" != no],
  [PKG_CHECK_MODULES([SYSTEMD], [libsystemd],
    [AC_DEFINE([HAVE_SYSTEMD], [1], [Talk to systemd.])],
    [AS_IF([test "$with_systemd" = yes], [AC_MSG_ERROR([libsystemd is not installed])])])])

AC_ARG_WITH([codemirror],
  [AS_HELP_STRING([--with-codemirror=DIR], [build the page's SQL editor from this CodeMirror 5])],
  [], [with_codemirror=check])
AS_CASE([$with_codemirror], [check | yes], [codemirror=/usr/share/javascript/codemirror],
  [codemirror=$with_codemirror])
AS_IF([grep -qs 'version = "5' "$codemirror/lib/codemirror.js"],
  [for file in lib/codemirror.js lib/codemirror.css mode/sql/sql.js addon/hint/show-hint.js \
       addon/hint/show-hint.css addon/hint/sql-hint.js; do
     CODEMIRROR_ASSETS="$CODEMIRROR_ASSETS www/codemirror/$file=$codemirror/$file"
   done],
  [AS_CASE([$with_codemirror], [check | no], [], [AC_MSG_ERROR([no CodeMirror 5 in $codemirror])])])
AC_SUBST([CODEMIRROR_ASSETS])

# Only the tests use these. They compare traced's own JSON scanner with jansson.
PKG_CHECK_MODULES([CHECK], [check jansson >= 2.11], [],
  [AC_MSG_WARN([without Check and jansson, `make check' cannot build])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [fail on compiler warnings, as CI does])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="-Wall -Wextra -Wshadow -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
