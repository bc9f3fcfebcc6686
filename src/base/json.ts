import { unlessThrown } from './unless-thrown';

/** Looks into JSON from another program, whose shape nothing guarantees. */
export function at(value: unknown, ...path: (string | number)[]): unknown {
  return path.reduce((parent, key) => (Object(parent) as Record<string, unknown>)[key], value);
}

export function textAt(value: unknown, ...path: (string | number)[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export function listAt(value: unknown, ...path: (string | number)[]): unknown[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function parseJson(text: string): unknown {
  return unlessThrown<unknown>(() => JSON.parse(text));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A string as it is, and anything else as JSON. */
export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
