// The library's filter by the day of recording, which is stored in the address.
import { amendAddress, readAddress } from '../lib/address.js';
import { div, element, span } from '../lib/dom.js';

/** @import { Trace } from '../server/traces.js' */

const DAY = /^\d{4}-\d\d-\d\d$/;

/** @param {'since' | 'until'} key */
function chosenDay(key) {
  const day = readAddress().get(key) ?? '';
  return DAY.test(day) && Date.parse(day) ? day : '';
}

/**
 * A test for the chosen days, both included. They are local days, like the times in the table.
 * @returns {(trace: Trace) => boolean}
 */
export function withinChosenDays() {
  const first = Date.parse(`${chosenDay('since') || '0000-01-01'}T00:00:00`);
  const last = Date.parse(`${chosenDay('until') || '9999-12-31'}T23:59:59.999`);
  return ({ recorded }) => Date.parse(recorded) >= first && Date.parse(recorded) <= last;
}

/**
 * @param {'since' | 'until'} key
 * @param {string} label
 */
function dayField(key, label) {
  const field = element('input', { type: 'date', max: '9999-12-31', 'aria-label': label });
  field.addEventListener('change', () => amendAddress({ [key]: field.value || null }));
  return { key, field };
}

export class DateFilter {
  #days = [dayField('since', 'Recorded from'), dayField('until', 'Recorded until')];
  element = div(
    'date-filter',
    span('hint', 'Recorded from'),
    this.#days[0].field,
    span('hint', 'to'),
    this.#days[1].field,
  );

  update() {
    for (const day of this.#days) {
      // A field that is half typed has no value, and setting it would lose what was typed.
      const chosen = chosenDay(day.key);
      if (chosen !== day.field.value) day.field.value = chosen;
    }
  }
}
