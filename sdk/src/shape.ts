/** Checks of untrusted JSON, from which the package's types are inferred. */

export type Shape<T> = (value: unknown, path: string) => T;

export class ShapeError extends Error {}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function matching<T>(what: string, holds: (value: unknown) => boolean): Shape<T> {
  return (value, path) => {
    if (!holds(value)) throw new ShapeError(`${path} should be ${what}`);
    return value as T;
  };
}

export const text = matching<string>("text", (value) => typeof value === "string");
export const number = matching<number>("a number", (value) => typeof value === "number");
export const integer = matching<number>("a whole number", Number.isInteger);
export const boolean = matching<boolean>("true or false", (value) => typeof value === "boolean");
export const anyObject = matching<Record<string, unknown>>("an object", isObject);
const anyList = matching<unknown[]>("a list", Array.isArray);

export function oneOf<const T extends readonly unknown[]>(...choices: T): Shape<T[number]> {
  return matching(choices.join(" or "), (value) => choices.includes(value));
}

export function nullable<T>(shape: Shape<T>): Shape<T | null> {
  return (value, path) => (value === null ? null : shape(value, path));
}

export function orElse<T>(shape: Shape<T>, absent: NoInfer<T>): Shape<T> {
  return (value, path) => shape(value === undefined ? absent : value, path);
}

export function optional<T>(shape: Shape<T>): Shape<T | null> {
  return orElse(nullable(shape), null);
}

export function list<T>(item: Shape<T>): Shape<T[]> {
  return (value, path) => anyList(value, path).map((each, at) => item(each, `${path}.${at}`));
}

export function record<T>(item: Shape<T>): Shape<Record<string, T>> {
  return (value, path) => {
    const entries = Object.entries(anyObject(value, path));
    return Object.fromEntries(entries.map(([key, each]) => [key, item(each, `${path}.${key}`)]));
  };
}

export function object<T extends Record<string, Shape<unknown>>>(
  fields: T,
): Shape<{ [K in keyof T]: ReturnType<T[K]> }> {
  const known = Object.entries(fields);
  return (value, path) => {
    const given = anyObject(value, path);
    const stranger = Object.keys(given).find((key) => !Object.hasOwn(fields, key));
    if (stranger !== undefined) throw new ShapeError(`unknown key ${path}.${stranger}`);
    const read: Record<string, unknown> = {};
    for (const [key, shape] of known) read[key] = shape(given[key], `${path}.${key}`);
    return read as { [K in keyof T]: ReturnType<T[K]> };
  };
}
