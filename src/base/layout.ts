// What a formatter changes: white space, commas, semicolons and quotes.
const LAYOUT = /[ \t\r\n;,'"]+/g;

export function withoutLayout(text: string): string {
  return text.replace(LAYOUT, '');
}

export function isLayoutOnly(before: Buffer, after: Buffer): boolean {
  return withoutLayout(before.toString('latin1')) === withoutLayout(after.toString('latin1'));
}
