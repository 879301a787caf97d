"""Evaluates expressions with Perfetto's Python client. Each line of input and output is JSON."""
import json
import sys
from functools import partial

from perfetto.trace_processor import TraceProcessor

clients = {}


def connect(name, address, token=None):
    """Connects as docs/perfetto.md shows."""
    tp = clients[name] = TraceProcessor(addr=address)
    if token:
        headers = {'Authorization': f'Bearer {token}'}
        tp.http.conn.request = partial(tp.http.conn.request, headers=headers)


def rows(name, sql):
    return [list(vars(row).values()) for row in clients[name].query(sql)]


for line in sys.stdin:
    try:
        answer = {'value': eval(json.loads(line))}
    except Exception as error:
        answer = {'error': f'{type(error).__name__}: {error}'}
    print(json.dumps(answer), flush=True)
