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
  [libmicrohttpd >= 0.9.74 zlib sqlite3 >= 3.37 jansson >= 2.11 libzstd >= 1.4 libxxhash >= 0.8
   libarchive >= 3.4 libpcre2-8 >= 10.34])

AC_ARG_WITH([isal],
  [AS_HELP_STRING([--without-isal], [inflate with zlib even if ISA-L is installed])],
  [], [with_isal=check])
AS_IF([test "$with_isal" != no],
  [PKG_CHECK_MODULES([ISAL], [libisal],
    [AC_DEFINE([HAVE_ISAL], [1], [Inflate with ISA-L.])],
    [AS_IF([test "$with_isal" = yes], [AC_MSG_ERROR([ISA-L is not installed])])])])

PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([without Check, `make check' cannot build])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [fail on compiler warnings, as CI does])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="-Wall -Wextra -Wshadow -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
