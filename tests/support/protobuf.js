// Encodes small protobuf messages.

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(value >>> 7)]);

/** Encodes an object whose keys are field numbers. An array repeats its field. */
export function message(fields) {
  const encode = (number, value) => {
    if (typeof value === 'number') return [...varint(number * 8), ...varint(value)];
    const bytes =
      typeof value === 'string' || Buffer.isBuffer(value) ? Buffer.from(value) : message(value);
    return [...varint(number * 8 + 2), ...varint(bytes.length), ...bytes];
  };
  const entries = Object.entries(fields);
  return Buffer.from(
    entries.flatMap(([key, all]) => [all].flat().flatMap((one) => encode(+key, one))),
  );
}
