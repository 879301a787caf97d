AM_CPPFLAGS = -include config.h -I$(srcdir)/src -DSYSCONFDIR='"$(sysconfdir)"' \
  $(DEPS_CFLAGS) $(ISAL_CFLAGS) $(SYSTEMD_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS)
ARFLAGS = cr
LDADD = src/libtraced.a $(DEPS_LIBS) $(ISAL_LIBS) $(SYSTEMD_LIBS) -lm

bin_PROGRAMS = src/traced
src_traced_SOURCES = \
  src/cli/check.c \
  src/cli/commands.h \
  src/cli/console.c src/cli/console.h \
  src/cli/destination.c src/cli/destination.h \
  src/cli/export.c \
  src/cli/flags.c src/cli/flags.h \
  src/cli/httpd.c \
  src/cli/import.c \
  src/cli/list.c \
  src/cli/main.c \
  src/cli/operands.c src/cli/operands.h \
  src/cli/options.c src/cli/options.h \
  src/cli/query.c \
  src/cli/rm.c \
  src/cli/settings_file.c src/cli/settings_file.h \
  src/cli/systemd.c src/cli/systemd.h \
  src/cli/top.c \
  src/cli/usage.c src/cli/usage.h

# All but the command line, so that the unit tests can link it too.
noinst_LIBRARIES = src/libtraced.a
nodist_src_libtraced_a_SOURCES = src/assets.c
src_libtraced_a_SOURCES = \
  src/analysis/block_sums.c src/analysis/block_sums.h \
  src/analysis/call_tree.c src/analysis/call_tree.h \
  src/analysis/costs.c src/analysis/costs.h \
  src/analysis/filter.c src/analysis/filter.h \
  src/analysis/flame.c src/analysis/flame.h \
  src/analysis/items.c src/analysis/items.h \
  src/analysis/memory.c src/analysis/memory.h \
  src/analysis/presets.c src/analysis/presets.h \
  src/analysis/profile.c src/analysis/profile.h \
  src/analysis/question.h \
  src/analysis/replay.c src/analysis/replay.h \
  src/analysis/scope.c src/analysis/scope.h \
  src/analysis/selection.c src/analysis/selection.h \
  src/analysis/timeline.h \
  src/analysis/timeline_counters.c \
  src/analysis/timeline_overview.c \
  src/analysis/timeline_samples.c \
  src/analysis/timeline_search.c \
  src/analysis/timeline_slices.c \
  src/analysis/top.c src/analysis/top.h \
  src/base/assets.h \
  src/base/background.c src/base/background.h \
  src/base/backoff.h \
  src/base/budget.c src/base/budget.h \
  src/base/buffer.c src/base/buffer.h \
  src/base/config_lines.c src/base/config_lines.h \
  src/base/digest.c src/base/digest.h \
  src/base/document.c src/base/document.h \
  src/base/error.c src/base/error.h \
  src/base/escape.c src/base/escape.h \
  src/base/files.c src/base/files.h \
  src/base/id_cache.c src/base/id_cache.h \
  src/base/interner.c src/base/interner.h \
  src/base/limits.c src/base/limits.h \
  src/base/log.c src/base/log.h \
  src/base/numbers.h \
  src/base/pair_table.c src/base/pair_table.h \
  src/base/pattern.c src/base/pattern.h \
  src/base/progress.c src/base/progress.h \
  src/base/quantity.c src/base/quantity.h \
  src/base/run_codec.c src/base/run_codec.h \
  src/base/run_sort.c src/base/run_sort.h \
  src/base/side_by_side.c src/base/side_by_side.h \
  src/base/sorter.c src/base/sorter.h \
  src/base/spool.c src/base/spool.h \
  src/base/text.c src/base/text.h \
  src/base/value.h \
  src/base/vectors.h \
  src/base/warnings.c src/base/warnings.h \
  src/base/write_behind.c src/base/write_behind.h \
  src/export/chrome.c \
  src/export/chrome_flows.c src/export/chrome_flows.h \
  src/export/chrome_tasks.c src/export/chrome_tasks.h \
  src/export/export.c src/export/export.h \
  src/export/folded.c \
  src/export/output.c src/export/output.h \
  src/export/pprof.c \
  src/export/rows.c src/export/rows.h \
  src/export/speedscope.c \
  src/export/sqlite.c \
  src/export/stage.c src/export/stage.h \
  src/export/svg.c \
  src/export/top_rows.c src/export/top_rows.h \
  src/formats/chrome.c src/formats/chrome.h \
  src/formats/chrome_events.c src/formats/chrome_events.h \
  src/formats/chrome_fields.c src/formats/chrome_fields.h \
  src/formats/chrome_patterns.c src/formats/chrome_patterns.h \
  src/formats/chrome_samples.c src/formats/chrome_samples.h \
  src/formats/firefox.c src/formats/firefox.h \
  src/formats/firefox_calls.c \
  src/formats/firefox_columns.c src/formats/firefox_columns.h \
  src/formats/firefox_events.h \
  src/formats/firefox_lists.c src/formats/firefox_lists.h \
  src/formats/firefox_markers.c \
  src/formats/firefox_meta.c src/formats/firefox_meta.h \
  src/formats/firefox_parser.c src/formats/firefox_parser.h \
  src/formats/firefox_payload.c src/formats/firefox_payload.h \
  src/formats/firefox_profile.h \
  src/formats/firefox_replay.c src/formats/firefox_replay.h \
  src/formats/firefox_samples.c \
  src/formats/firefox_stacks.c src/formats/firefox_stacks.h \
  src/formats/folded.c src/formats/folded.h \
  src/formats/formats.c src/formats/formats.h \
  src/formats/gecko_location.c src/formats/gecko_location.h \
  src/formats/gecko_rows.c src/formats/gecko_rows.h \
  src/formats/head.c src/formats/head.h \
  src/formats/perf.c src/formats/perf.h \
  src/formats/perf_fields.c src/formats/perf_fields.h \
  src/formats/perf_record.c src/formats/perf_record.h \
  src/formats/pprof.c src/formats/pprof.h \
  src/formats/pprof_fields.h \
  src/formats/pprof_file.c src/formats/pprof_file.h \
  src/formats/pprof_labels.c src/formats/pprof_labels.h \
  src/formats/pprof_locations.c src/formats/pprof_locations.h \
  src/formats/pprof_metrics.c src/formats/pprof_metrics.h \
  src/formats/pprof_samples.c src/formats/pprof_samples.h \
  src/formats/reader.c src/formats/reader.h \
  src/formats/refusals.c src/formats/refusals.h \
  src/formats/rprof.c src/formats/rprof.h \
  src/formats/rprof_stacks.c src/formats/rprof_stacks.h \
  src/formats/rprofmem.c src/formats/rprofmem.h \
  src/formats/speedscope.c src/formats/speedscope.h \
  src/formats/speedscope_profile.c src/formats/speedscope_profile.h \
  src/formats/stackprof.c src/formats/stackprof.h \
  src/formats/stackprof_document.c src/formats/stackprof_document.h \
  src/formats/stackprof_profile.c src/formats/stackprof_profile.h \
  src/formats/v8.c src/formats/v8.h \
  src/formats/v8_nodes.c src/formats/v8_nodes.h \
  src/formats/v8_profiles.c src/formats/v8_profiles.h \
  src/formats/v8_timing.c src/formats/v8_timing.h \
  src/formats/v8_tree.c src/formats/v8_tree.h \
  src/http/exchange.c src/http/exchange.h \
  src/http/guard.c src/http/guard.h \
  src/http/hang_up.c src/http/hang_up.h \
  src/http/listener.c src/http/listener.h \
  src/http/reply.c src/http/reply.h \
  src/http/request.c src/http/request.h \
  src/http/route_analysis.c \
  src/http/route_export.c \
  src/http/route_intake.c \
  src/http/route_operation.c \
  src/http/route_page.c \
  src/http/route_query.c \
  src/http/route_session.c \
  src/http/route_timeline.c \
  src/http/route_traces.c \
  src/http/route_tracks.c \
  src/http/router.c src/http/router.h \
  src/http/routes.h \
  src/http/server.c src/http/server.h \
  src/http/service.h \
  src/http/settings.h \
  src/http/statistics.c src/http/statistics.h \
  src/http/tls.c src/http/tls.h \
  src/http/tokens.c src/http/tokens.h \
  src/http/trace_pool.c src/http/trace_pool.h \
  src/http/upload.c src/http/upload.h \
  src/ingest/allocations.c src/ingest/allocations.h \
  src/ingest/builder.c src/ingest/builder.h \
  src/ingest/call_window.c src/ingest/call_window.h \
  src/ingest/convert.c src/ingest/convert.h \
  src/ingest/dictionary.c src/ingest/dictionary.h \
  src/ingest/draft.h \
  src/ingest/flows.c src/ingest/flows.h \
  src/ingest/import.c src/ingest/import.h \
  src/ingest/lanes.c src/ingest/lanes.h \
  src/ingest/marks.c src/ingest/marks.h \
  src/ingest/merge.c src/ingest/merge.h \
  src/ingest/merge_part.c src/ingest/merge_part.h \
  src/ingest/metrics.c src/ingest/metrics.h \
  src/ingest/nesting.c src/ingest/nesting.h \
  src/ingest/origin.c src/ingest/origin.h \
  src/ingest/pairing.c src/ingest/pairing.h \
  src/ingest/plan.c src/ingest/plan.h \
  src/ingest/queue.c src/ingest/queue.h \
  src/ingest/records.h \
  src/ingest/resumption.c src/ingest/resumption.h \
  src/ingest/samples.c src/ingest/samples.h \
  src/ingest/slice_queue.c src/ingest/slice_queue.h \
  src/ingest/slice_totals.c src/ingest/slice_totals.h \
  src/ingest/stack_totals.c src/ingest/stack_totals.h \
  src/ingest/topology.c src/ingest/topology.h \
  src/ingest/worker.c src/ingest/worker.h \
  src/input/archive.c src/input/archive.h \
  src/input/decoders.c src/input/decoders.h \
  src/input/file_stream.c src/input/file_stream.h \
  src/input/gzip.c \
  src/input/inflater.c src/input/inflater.h \
  src/input/json_number.c src/input/json_number.h \
  src/input/json_reader.c src/input/json_reader.h \
  src/input/json_repair.c src/input/json_repair.h \
  src/input/json_scan.c src/input/json_scan.h \
  src/input/json_shapes.c src/input/json_shapes.h \
  src/input/json_simd.c src/input/json_simd.h \
  src/input/json_window.c src/input/json_window.h \
  src/input/lines.c src/input/lines.h \
  src/input/marshal.c src/input/marshal.h \
  src/input/marshal_json.c src/input/marshal_json.h \
  src/input/protobuf.c src/input/protobuf.h \
  src/input/read_ahead.c src/input/read_ahead.h \
  src/input/stream.c src/input/stream.h \
  src/input/unpack.c src/input/unpack.h \
  src/input/unpacked_size.c src/input/unpacked_size.h \
  src/input/utf16.c \
  src/input/zstd.c \
  src/sql/args.c src/sql/args.h \
  src/sql/args_table.c src/sql/args_table.h \
  src/sql/costly.c src/sql/costly.h \
  src/sql/event_cursor.c src/sql/event_cursor.h \
  src/sql/event_fields.c src/sql/event_fields.h \
  src/sql/event_plan.c src/sql/event_plan.h \
  src/sql/event_table.c src/sql/event_table.h \
  src/sql/from_totals.c src/sql/from_totals.h \
  src/sql/percentile.c src/sql/percentile.h \
  src/sql/query.c src/sql/query.h \
  src/sql/regexp.c src/sql/regexp.h \
  src/sql/relatives_table.c src/sql/relatives_table.h \
  src/sql/sandbox.c src/sql/sandbox.h \
  src/sql/session.c src/sql/session.h \
  src/sql/shortcuts.c src/sql/shortcuts.h \
  src/sql/sieve.c src/sql/sieve.h \
  src/sql/slice_ranks.c src/sql/slice_ranks.h \
  src/sql/sorted_slices.c src/sql/sorted_slices.h \
  src/sql/stack_text.c src/sql/stack_text.h \
  src/sql/sums_table.c src/sql/sums_table.h \
  src/sql/table.c src/sql/table.h \
  src/sql/tokens.c src/sql/tokens.h \
  src/sql/top_result.c src/sql/top_result.h \
  src/sql/top_table.c src/sql/top_table.h \
  src/store/block_index.c src/store/block_index.h \
  src/store/block_reader.c src/store/block_reader.h \
  src/store/block_writer.c src/store/block_writer.h \
  src/store/catalog.c src/store/catalog.h \
  src/store/column_codec.c src/store/column_codec.h \
  src/store/db.c src/store/db.h \
  src/store/db_budget.c src/store/db_budget.h \
  src/store/db_json.c src/store/db_json.h \
  src/store/details.c src/store/details.h \
  src/store/details_reader.c src/store/details_reader.h \
  src/store/entry.c src/store/entry.h \
  src/store/event_args.c src/store/event_args.h \
  src/store/event_scan.c src/store/event_scan.h \
  src/store/frame.h \
  src/store/inserter.c src/store/inserter.h \
  src/store/label.c src/store/label.h \
  src/store/layout.h \
  src/store/places.c src/store/places.h \
  src/store/recovery.c src/store/recovery.h \
  src/store/removal.c src/store/removal.h \
  src/store/row_batch.c src/store/row_batch.h \
  src/store/stack_table.c src/store/stack_table.h \
  src/store/store.c src/store/store.h \
  src/store/summary.c src/store/summary.h \
  src/store/tags.c src/store/tags.h \
  src/store/trace.c src/store/trace.h \
  src/store/trace_writer.c src/store/trace_writer.h \
  src/store/twins.c src/store/twins.h \
  src/upkeep/chores.c src/upkeep/chores.h \
  src/upkeep/quota.c src/upkeep/quota.h \
  src/upkeep/verify.c src/upkeep/verify.h \
  src/upkeep/watcher.c src/upkeep/watcher.h

include www/files.am
assets = sql/catalog.sql sql/catalog-2.sql sql/export.sql sql/perfetto.sql sql/pytorch.sql \
  sql/tables.sql sql/trace.sql sql/views.sql \
  presets/go.conf presets/node.conf presets/python.conf presets/pytorch.conf presets/r.conf \
  presets/rails.conf docs/openapi.json $(page_files)

src/assets.c: scripts/embed $(assets) Makefile
	$(AM_V_GEN)$(MKDIR_P) src && $(srcdir)/scripts/embed $(srcdir) $(assets) \
	  $(CODEMIRROR_ASSETS) >$@.tmp && mv $@.tmp $@

check_PROGRAMS = tests/unit/run
tests_unit_run_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) -DSOURCE_DIRECTORY='"$(abs_srcdir)"'
tests_unit_run_LDADD = $(LDADD) $(CHECK_LIBS)
tests_unit_run_SOURCES = \
  tests/unit/files.h \
  tests/unit/main.c \
  tests/unit/model.c tests/unit/model.h \
  tests/unit/oracle.c tests/unit/oracle.h \
  tests/unit/questions.c tests/unit/questions.h \
  tests/unit/readers.c tests/unit/readers.h \
  tests/unit/support.c tests/unit/support.h \
  tests/unit/test_archive.c \
  tests/unit/test_chrome.c \
  tests/unit/test_damage.c \
  tests/unit/test_export.c \
  tests/unit/test_filter.c \
  tests/unit/test_findings.c \
  tests/unit/test_firefox.c \
  tests/unit/test_flame.c \
  tests/unit/test_folded.c \
  tests/unit/test_gecko.c \
  tests/unit/test_json.c \
  tests/unit/test_limits.c \
  tests/unit/test_memory.c \
  tests/unit/test_merge.c \
  tests/unit/test_nesting.c \
  tests/unit/test_perf.c \
  tests/unit/test_pprof.c \
  tests/unit/test_recordings.c \
  tests/unit/test_released.c \
  tests/unit/test_rprof.c \
  tests/unit/test_sorter.c \
  tests/unit/test_speedscope.c \
  tests/unit/test_spool.c \
  tests/unit/test_sql_functions.c \
  tests/unit/test_sql_pytorch.c \
  tests/unit/test_sql_relatives.c \
  tests/unit/test_sql_top.c \
  tests/unit/test_sql_totals.c \
  tests/unit/test_sql_views.c \
  tests/unit/test_stackprof.c \
  tests/unit/test_store.c \
  tests/unit/test_tables.c \
  tests/unit/test_timeline.c \
  tests/unit/test_top.c \
  tests/unit/test_unpack.c \
  tests/unit/test_v8.c

check-local: tests/unit/run
	tests/unit/run

# docs/performance.md has the variables.
BENCH_FILES = $(srcdir)/../shared/bench/*.json.gz
EXTRA_PROGRAMS = bench/make-large
bench_make_large_LDADD =

.PHONY: bench
bench: src/traced bench/make-large
	PERFETTO='$(PERFETTO)' PARTS='$(PARTS)' ROUNDS='$(ROUNDS)' DATA='$(DATA)' \
	  node $(srcdir)/bench/run.js $(BENCH_FILES)

clean-local:
	rm -rf bench/data

CLEANFILES = src/assets.c $(EXTRA_PROGRAMS)
EXTRA_DIST = $(assets) README.md docs examples scripts systemd tests/fixtures \
  bench/page.js bench/profiles.js bench/run.js bench/tools.js tests/browser/chromium.js

include install/files.am
include tests/faults/files.am
include tests/fuzz/files.am
