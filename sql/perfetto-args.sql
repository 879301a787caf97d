-- For Perfetto's client on a protobuf trace: `args` with the keys as Perfetto spells them there.
-- A debug annotation is debug.NAME, and a typed field of src/formats/perfetto/args.c has no prefix.
DROP TABLE temp.args;
CREATE VIRTUAL TABLE temp._args USING slice_args;

CREATE TEMP VIEW args AS
SELECT id, arg_set_id, prefix || substr(flat_key, 6) AS flat_key, prefix || substr(key, 6) AS key,
  int_value, string_value, real_value, value_type, display_value
FROM (
  SELECT *, iif(flat_key REGEXP '^args\.(correlation_id$|callstack(_weight)?$|callstack\.'
    || '|task\.posted_from\.|source\.(file_name|function_name|line_number)$|log_message\.'
    || '|chrome_(user_event|keyed_service|legacy_ipc|histogram_sample|message_pump|mojo_event_info)\.)',
    '', 'debug.') AS prefix
  FROM _args
);
