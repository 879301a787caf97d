// Reads docs/openapi.json, and validates values against the subset of JSON Schema that it uses.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from './traced.js';

export const DOCUMENT = JSON.parse(readFileSync(join(ROOT, 'docs/openapi.json'), 'utf8'));

export function resolved(node) {
  if (!node.$ref) return node;
  const keys = node.$ref.split('/').slice(1);
  const target = keys.reduce((parent, key) => parent?.[key], DOCUMENT);
  if (!target) throw new Error(`${node.$ref} leads nowhere`);
  return target;
}

/** All operations, each with its `method` and its absolute `path` on a daemon without a prefix. */
export const OPERATIONS = Object.entries(DOCUMENT.paths).flatMap(([path, item]) => {
  const { servers = DOCUMENT.servers, parameters = [], ...methods } = item;
  const base = new URL(servers[0].url, 'http://localhost/api/v1/openapi.json').pathname;
  return Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    method: method.toUpperCase(),
    path: base.replace(/\/$/, '') + path,
    parameters: [...parameters, ...(operation.parameters ?? [])].map(resolved),
  }));
});

const TYPES = {
  array: Array.isArray,
  boolean: (value) => typeof value === 'boolean',
  integer: Number.isInteger,
  number: Number.isFinite,
  object: (value) => value?.constructor === Object,
  string: (value) => typeof value === 'string',
};

const RULES = {
  type: (value, type) => TYPES[type](value),
  enum: (value, choices) => choices.includes(value),
  pattern: (value, pattern) => new RegExp(pattern).test(value),
  minimum: (value, least) => value >= least,
  maximum: (value, most) => value <= most,
  minLength: (value, least) => value?.length >= least,
  maxLength: (value, most) => value?.length <= most,
  minItems: (value, least) => value?.length >= least,
  maxItems: (value, most) => value?.length <= most,
  required: (value, names) => names.every((name) => value?.[name] !== undefined),
};
const OTHER_KEYWORDS = ['nullable', 'items', 'properties', 'description', 'default', 'format'];

/** Merges the parts of an `allOf`, so that the members of every part count as documented. */
function joined(parts) {
  const schemas = parts.map(resolved);
  return {
    type: 'object',
    required: schemas.flatMap(({ required = [] }) => required),
    properties: Object.assign({}, ...schemas.map(({ properties }) => properties)),
  };
}

/** Lists how `value` violates a schema. Unlike in JSON Schema, an unlisted member is an error. */
export function violationsOf(value, reference, path = 'body') {
  const schema = resolved(reference);
  if (schema.allOf) return violationsOf(value, joined(schema.allOf), path);
  if (schema.anyOf) {
    const violations = schema.anyOf.map((choice) => violationsOf(value, choice, path));
    return violations.every(({ length }) => length) ? violations.flat() : [];
  }
  if (value === null && schema.nullable) return [];
  for (const [keyword, constraint] of Object.entries(schema)) {
    if (OTHER_KEYWORDS.includes(keyword)) continue;
    if (!RULES[keyword]) throw new Error(`the checker does not know "${keyword}"`);
    if (!RULES[keyword](value, constraint)) return [`${path} breaks ${keyword}: ${constraint}`];
  }
  if (schema.type === 'array') {
    return value.flatMap((item, index) => violationsOf(item, schema.items, `${path}[${index}]`));
  }
  if (schema.type !== 'object') return [];
  return Object.entries(value).flatMap(([name, member]) =>
    Object.hasOwn(schema.properties, name)
      ? violationsOf(member, schema.properties[name], `${path}.${name}`)
      : [`${path}.${name} is not documented`],
  );
}
