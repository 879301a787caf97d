"""Runs the JSON list of queries on standard input in DuckDB, and prints each one's result.

JSON has neither 64-bit integers nor bytes, so each value is given as a text that names its type.
"""
import json
import sys

import duckdb


def spell(value):
    if isinstance(value, bytes):
        return f"blob {value.hex()}"
    if isinstance(value, str):
        return f"text {value}"
    if isinstance(value, int):
        return f"integer {value}"
    return value if value is None else f"real {value!r}"


def run(sql):
    result = connection.execute(sql)
    return {
        "columns": [column[0] for column in result.description],
        "types": [str(column[1]) for column in result.description],
        "rows": [[spell(value) for value in row] for row in result.fetchall()],
    }


connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
json.dump([run(sql) for sql in json.load(sys.stdin)], sys.stdout)
