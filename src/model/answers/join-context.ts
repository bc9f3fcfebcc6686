/** The parts that have text, as paragraphs. */
export function joinContext(...parts: (string | undefined)[]): string | undefined {
  return parts.filter(Boolean).join('\n\n') || undefined;
}
