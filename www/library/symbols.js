// Says which modules of a trace lack symbols, and makes a copy that has them.
import { linkTo, readAddress } from '../lib/address.js';
import { div, element, failure, fill, hint } from '../lib/dom.js';
import { capitalized, grouped, messageOf, percent } from '../lib/format.js';
import { mayWrite } from '../server/session.js';
import { symbolizeTrace } from '../server/upload.js';
import { button } from '../widgets/controls.js';
import { openDialog } from '../widgets/dialog.js';
import { icon } from '../widgets/icons.js';

/** @import { Trace } from '../server/traces.js' */
/** @import { Catalog } from './catalog.js' */

// Nearly every native profile has a little time in a stripped system library.
const MIN_NOTABLE_SHARE = 0.01;

/**
 * A button that opens the list of modules without symbols, or false if there are none.
 * @param {Trace} trace
 * @param {Catalog} catalog
 */
export function symbolsButton(trace, catalog) {
  const modules = trace.missing_symbols;
  const share = modules.reduce((sum, module) => sum + module.self_share, 0);
  const show = () => openSymbolsDialog(trace, catalog);
  if (share < MIN_NOTABLE_SHARE)
    return modules.length > 0 && button('Symbols missing', show, { class: 'badge calm' });
  return button([icon('warning'), `${percent(share)} without symbols`], show, { class: 'badge' });
}

/** @param {Trace['missing_symbols']} modules */
function moduleTable(modules) {
  const titles = ['Module', 'Addresses', 'Self', 'Total'];
  const rows = modules.map((module) => {
    const build = module.build_id ? `Build id ${module.build_id}` : 'No build id was recorded';
    const figures = [
      grouped(module.addresses),
      percent(module.self_share),
      percent(module.total_share),
    ];
    const cells = figures.map((figure) => element('td', {}, figure));
    return element('tr', {}, element('td', {}, module.file, hint(build)), ...cells);
  });
  const header = element('tr', {}, ...titles.map((title) => element('th', {}, title)));
  return element('table', {}, element('thead', {}, header), element('tbody', {}, ...rows));
}

/**
 * @param {Trace} trace
 * @param {Catalog} catalog
 */
function openSymbolsDialog(trace, catalog) {
  const modules = trace.missing_symbols;
  const abort = new AbortController();
  const status = element('div', { role: 'status' });
  const picker = element('input', { type: 'file', hidden: '' });
  const buttons = [
    button("Use the server's symbols", () => symbolize(null)),
    button('Upload binaries…', () => picker.click(), { class: 'primary' }),
  ];

  /** @param {File | null} file */
  async function symbolize(file) {
    const bar = element('progress', { 'aria-label': 'Progress' });
    /** @param {number} fraction */
    const showProgress = (fraction) => {
      if (fraction < 1) bar.value = fraction;
      else bar.removeAttribute('value');
      fill(status, hint(fraction < 1 ? `Uploading, ${percent(fraction)}` : 'Adding symbols…'), bar);
    };
    for (const control of buttons) control.disabled = true;
    showProgress(file ? 0 : 1);
    try {
      const copy = await symbolizeTrace(trace.id, file, showProgress, abort.signal);
      dialog.close();
      catalog.put(copy);
      location.hash = linkTo({ trace: copy.id, view: readAddress().get('view') });
    } catch (error) {
      fill(status, failure(capitalized(messageOf(error))));
      for (const control of buttons) control.disabled = false;
    }
  }

  picker.addEventListener('change', () => {
    const [file] = picker.files ?? [];
    picker.value = '';
    if (file) symbolize(file);
  });
  const metric = modules[0].metric ?? 'the trace';
  const about = `Their code is named by its address. Self and total are shares of ${metric}.`;
  const offer =
    'To get a copy of this trace with names and lines, upload a binary, a debug file, or a zip or ' +
    'tar archive of them. One whose build id differs is never used.';
  const actions = mayWrite() && [hint(offer), status, picker, element('footer', {}, ...buttons)];
  const content = div('missing-symbols', hint(about), moduleTable(modules), ...(actions || []));
  const dialog = openDialog('Modules without symbols', content);
  dialog.addEventListener('close', () => abort.abort());
}
