// Which columns of a result link to the timeline.

/** @import { Origin } from '../server/query.js' */

const SLICE_IDS = [
  /^(slices?|(ancestor|descendant)_slice)\.(parent_)?id$/,
  /^flows\.slice_(in|out)$/,
  /^_torch_\w+\.((launch|next|host|longest)_)?id$/,
  /\.slice_id$/,
];

/**
 * The server cannot tell what a computed column holds, so its author may, by naming it `slice_id`.
 * @param {string} name
 * @param {Origin | null} origin
 */
export function holdsSliceIds(name, origin) {
  if (!origin) return name === 'slice_id';
  return SLICE_IDS.some((pattern) => pattern.test(`${origin.table}.${origin.column}`));
}
