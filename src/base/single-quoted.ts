/** As one word of a POSIX shell, in which nothing is expanded. */
export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
