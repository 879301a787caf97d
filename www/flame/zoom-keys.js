// The address keys for a flame graph's zoom, viewport, selected box and scroll position. Each graph
// on the page has its own prefix.

const PREFIXES = { main: '', range: 'range_', memory: 'memory_' };

/** @typedef {keyof typeof PREFIXES} GraphName */

/** @param {GraphName} graph */
export function zoomKeysOf(graph) {
  const prefix = PREFIXES[graph];
  return {
    zoom: `${prefix}zoom`,
    viewport: `${prefix}lens`,
    box: `${prefix}box`,
    top: `${prefix}top`,
  };
}

/** The keys of all graphs. */
export function zoomKeys() {
  const graphs = /** @type {GraphName[]} */ (Object.keys(PREFIXES));
  return graphs.flatMap((graph) => Object.values(zoomKeysOf(graph)));
}
