// Line icons on a 16 by 16 grid, drawn in the colour of the text.

const SVG = 'http://www.w3.org/2000/svg';

const PATHS = {
  back: 'M10 3.5 5.5 8l4.5 4.5',
  check: 'm3.5 8.5 3 3 6-7',
  close: 'm4.5 4.5 7 7m0-7-7 7',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1',
  down: 'm4.5 6.5 3.5 3.5 3.5-3.5',
  download: 'M8 2.5v8m-3-3 3 3 3-3M3 13.5h10',
  edit: 'm3 13 .6-3L11 2.6 13.4 5 6 12.4z',
  filter: 'M2.5 4h11m-9 4h7m-5 4h3',
  fit: 'M2.5 6V3.5H5m6 0h2.5V6m0 4v2.5H11m-6 0H2.5V10',
  help: 'M5.7 5.7a2.3 2.3 0 1 1 3.6 1.9C8.5 8.2 8 8.6 8 9.8M8 12.7v.1',
  link: 'm6.5 9.5 3-3M7.3 4.4l1-1a3 3 0 0 1 4.3 4.3l-1 1m-2.9 2.9-1 1a3 3 0 0 1-4.3-4.3l1-1',
  minus: 'M3.5 8h9',
  more: 'M3.2 8h.6m3.9 0h.6m3.9 0h.6',
  next: 'M6 3.5 10.5 8 6 12.5',
  person: 'M10.5 5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M3 13.5c.4-2.4 2.4-3.6 5-3.6s4.6 1.2 5 3.6',
  plus: 'M3.5 8h9M8 3.5v9',
  run: 'M5 3.5v9L12.5 8z',
  search: 'M11.2 7a4.2 4.2 0 1 1-8.4 0 4.2 4.2 0 0 1 8.4 0m-1.1 3.1 3.4 3.4',
  tag: 'M2.5 2.5h5l6 6-5 5-6-6zM5.4 5.4v.1',
  theme: 'M13.5 9.5A5.7 5.7 0 1 1 6.5 2.5a4.6 4.6 0 0 0 7 7',
  trash: 'M3 4.5h10m-7 0v-2h4v2m-5.7 0 .5 9h6.4l.5-9',
  trend: 'M2.5 2.5v11h11M5 10.5h3v-5h5',
  undo: 'M5.5 3 3 5.5 5.5 8M3 5.5h6.5a3.5 3.5 0 0 1 0 7H6',
  upload: 'M8 10.5v-8m-3 3 3-3 3 3M3 13.5h10',
  warning: 'M8 2.5 14 13H2zM8 6.5v3m0 1.7v.1',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const path = document.createElementNS(SVG, 'path');
  path.setAttribute('d', PATHS[name]);
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('aria-hidden', 'true');
  svg.append(path);
  return svg;
}
