# Each folder lists its own files in files.am.
AM_CPPFLAGS = -include config.h -I$(srcdir)/src -DSYSCONFDIR='"$(sysconfdir)"' \
  $(DEPS_CFLAGS) $(ISAL_CFLAGS) $(SYSTEMD_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS)
ARFLAGS = cr
LDADD = src/libtraced.a $(DEPS_LIBS) $(ISAL_LIBS) $(SYSTEMD_LIBS) -lm

bin_PROGRAMS = src/traced

# All but the command line, so that the unit tests can link it too.
noinst_LIBRARIES = src/libtraced.a
src_libtraced_a_SOURCES =
nodist_src_libtraced_a_SOURCES = src/assets.c

# The files that are compiled into the program.
assets = docs/openapi.json $(page_files) $(sql_files) presets/go.conf presets/node.conf \
  presets/python.conf presets/pytorch.conf presets/r.conf presets/rails.conf

src/assets.c: scripts/embed $(assets) Makefile
	$(AM_V_GEN)$(MKDIR_P) src && $(srcdir)/scripts/embed $(srcdir) $(assets) \
	  $(CODEMIRROR_ASSETS) >$@.tmp && mv $@.tmp $@

EXTRA_PROGRAMS =
CLEANFILES = src/assets.c $(EXTRA_PROGRAMS)
EXTRA_DIST = $(assets) README.md docs examples scripts systemd tests/fixtures

include src/analysis/files.am
include src/base/files.am
include src/builder/files.am
include src/cli/files.am
include src/export/files.am
include src/fleet/files.am
include src/formats/files.am
include src/http/files.am
include src/import/files.am
include src/input/files.am
include src/merge/files.am
include src/multi/files.am
include src/sql/files.am
include src/store/files.am
include src/symbols/files.am
include src/upkeep/files.am
include bench/files.am
include install/files.am
include sql/files.am
include tests/faults/files.am
include tests/fuzz/files.am
include tests/unit/files.am
include www/files.am
