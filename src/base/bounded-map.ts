/** Makes this the newest entry, and drops the oldest ones beyond `max`. */
export function setBounded<V>(map: Map<string, V>, key: string, value: V, max: number): void {
  map.delete(key);
  map.set(key, value);
  for (const oldest of map.keys()) if (map.size <= max || !map.delete(oldest)) return;
}
