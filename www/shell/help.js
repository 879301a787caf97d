// The sheet of keys and gestures.
import { definitions, div, element, span } from '../lib/dom.js';
import { openDialog } from '../widgets/dialog.js';

/** @type {Record<string, [keys: string, effect: string][]>} Backticks mark key caps. */
const SHEET = {
  Everywhere: [
    ['`1` to `6`', 'Switch views'],
    ['`/` or `Ctrl` `F`', 'Search'],
    ['`Ctrl` `Z`', 'Undo a change of the selection'],
    ['`R`', 'Collapse recursion'],
    ['`V`', 'Show the selection’s source'],
    ['Right-click or `Menu`', 'Hide, focus, pin and more'],
    ['`?`', 'This sheet'],
  ],
  'Timeline and flame graph': [
    ['`W` `S`, `+` `-` or pinch', 'Zoom'],
    ['`A` `D` or drag', 'Pan'],
    ['`F` or double-click', 'Zoom to the selection'],
    ['`0`', 'Zoom out fully'],
    ['`Esc`', 'Select nothing'],
    ['`PgUp` `PgDn` `Home` `End`', 'Scroll'],
  ],
  Timeline: [
    ['Wheel', 'Zoom, or scroll with Shift'],
    ['`Shift` + drag', 'Select a range'],
    ['`M`', 'Make the selection a range'],
    ['`,` `.`', 'Previous or next slice'],
    ['`U`', 'The slice’s parent'],
    ['`[` `]`', 'Follow a flow back or on'],
    ['`P`', 'Pin the selection’s track'],
    ['`C`', 'Collapse or expand all'],
    ['`Enter`, `Shift` `Enter`', 'Next or previous match'],
  ],
  'Flame graph': [
    ['Wheel', 'Scroll, or zoom with Ctrl'],
    ['`←` `→` `↑` `↓`', 'Move the selection'],
    ['`Enter`', 'Zoom to the selection'],
    ['`I`', 'Invert'],
  ],
  Source: [
    ['`↑` `↓` `PgUp` `PgDn`', 'Move between lines'],
    ['`J` `K`', 'Next or previous line with a cost'],
    ['`H`', 'The hottest line'],
    ['`Esc`', 'Close'],
  ],
  SQL: [
    ['`Ctrl` `Enter`', 'Run the query'],
    ['`Ctrl` `Space`', 'Complete a name'],
    ['`←` `→` `↑` `↓`', 'Move in the result'],
    ['`Enter`', 'Follow the result’s link'],
  ],
  Trends: [
    ['`←` `→` `Home` `End`', 'Move between runs'],
    ['Click or `Space`', 'Pick a run to compare'],
    ['Double-click or `Enter`', 'Open the run'],
    ['`Esc`', 'Pick none'],
  ],
};

export function showHelp() {
  const sections = Object.entries(SHEET).map(([title, entries]) =>
    element(
      'section',
      {},
      element('h3', {}, title),
      definitions(entries.map(([keys, effect]) => [keyCaps(keys), effect])),
    ),
  );
  openDialog('Keys and gestures', div('help', ...sections));
}

/** @param {string} text */
function keyCaps(text) {
  return span(
    '',
    ...text.split('`').map((part, index) => (index % 2 ? element('kbd', {}, part) : part)),
  );
}
