-- Brings the catalog's row for the run ?1 up to date with its files. The summary is the one that
-- their merge will have, so that a run can be listed without being merged.
WITH files AS NOT MATERIALIZED (SELECT * FROM traces WHERE run_id = ?1),
totals AS (
  SELECT count(*) AS rank_count, max(world_size) AS world_size, max(first_step) AS first_step,
    max(last_step) AS last_step, max(created_ms) AS created_ms, min(recorded_ms) AS recorded_ms,
    max(summary ->> '$.format') AS format, max(summary -> '$.metrics') AS metrics,
    min(summary ->> '$.start' + 0) AS start, max(summary ->> '$.end' + 0) AS end,
    json_object(
      'slices', sum(summary ->> '$.counts.slices'), 'counters', sum(summary ->> '$.counts.counters'),
      'samples', sum(summary ->> '$.counts.samples'),
      'allocations', sum(summary ->> '$.counts.allocations'),
      'flows', sum(summary ->> '$.counts.flows'), 'tracks', sum(summary ->> '$.counts.tracks'),
      'threads', sum(summary ->> '$.counts.threads'),
      'processes', sum(summary ->> '$.counts.processes'), 'sources', count(*)) AS counts,
    -- A merge shifts files whose clocks have different bases, so then only it knows the bounds.
    min(start_ns - (summary ->> '$.start')) = max(start_ns - (summary ->> '$.start')) AS has_bounds
  FROM files),
warnings AS (
  SELECT min(rank), json_object('kind', value ->> 'kind', 'count', sum(value ->> 'count'),
    'first_offset', value ->> 'first_offset', 'message', name || ': ' || (value ->> 'message')) AS w
  FROM files, json_each(summary, '$.warnings')
  WHERE NOT instr(summary, '"warnings":[]')
  GROUP BY value ->> 'kind')
UPDATE traces SET state = 'ready', progress = 0, run_version = run_version + 1,
  rank_count = t.rank_count, world_size = t.world_size, first_step = t.first_step,
  last_step = t.last_step, created_ms = t.created_ms,
  recorded_ms = iif(recorded_is_given, traces.recorded_ms, t.recorded_ms),
  summary = json_object('counts', json(t.counts), 'metrics', json(t.metrics),
    'warnings', (SELECT json_group_array(json(w)) FROM warnings), 'format', t.format,
    'start', iif(has_bounds, CAST(t.start AS TEXT), NULL),
    'end', iif(has_bounds, CAST(t.end AS TEXT), NULL))
FROM totals AS t
WHERE id = ?1
