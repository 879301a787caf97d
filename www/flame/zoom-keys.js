// The keys of the address that say where a flame graph is zoomed to. Each graph has its own.

const PREFIXES = { main: '', range: 'range_', memory: 'memory_' };

/** @typedef {keyof typeof PREFIXES} GraphName */

/** @param {GraphName} graph */
export function zoomKeysOf(graph) {
  const prefix = PREFIXES[graph];
  return { zoom: `${prefix}zoom`, lens: `${prefix}lens`, box: `${prefix}box`, top: `${prefix}top` };
}

/** Those of all graphs. */
export function zoomKeys() {
  const graphs = /** @type {GraphName[]} */ (Object.keys(PREFIXES));
  return graphs.flatMap((graph) => Object.values(zoomKeysOf(graph)));
}
