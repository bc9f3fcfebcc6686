// Random shell words that hold `${event.v}`, each with the text that it must come to.
import fc from 'fast-check';

export const V = '${event.v}';

interface Piece {
  source: string;
  /** With `V` where the value belongs. */
  meaning: string;
}

const piece = (source: string, meaning = V): Piece => ({ source, meaning });
const joined = (pieces: Piece[]): Piece =>
  piece(pieces.map((it) => it.source).join(''), pieces.map((it) => it.meaning).join(''));

const SIMPLE = [
  piece(V),
  piece(`"${V}"`),
  piece(`'${V}'`),
  piece(`"it's ${V}"`, `it's ${V}`),
  piece(`'"\\${V}'`, `"\\${V}`),
  piece(`\\\\${V}`, `\\${V}`),
  piece(`\\'a#`, `'a#`),
  piece('"\\${file}"', '${file}'),
  piece(`\${none:-${V}}`),
  piece(`\${none:-'${V}'}`),
  piece(`"\${none:-'${V}'}"`, `'${V}'`),
  piece(`"\${none:-"${V}"}"`),
  piece('$((1 << 2))', '4'),
  piece(`"$(x=${V}.; printf %s "\${x#${V}}")"`, '.'),
  piece(`"$(cat <<END\n"${V}" '${V}' \${none:-'${V}'}.\nEND\n)"`, `"${V}" '${V}' '${V}'.`),
  piece(`"$(cat <<-'END'\n\tit's\n\tEND\n)"`, "it's"),
];

/** Each prints its word and a full stop, since a substitution drops the line breaks at its end. */
const AROUND = [
  (word: string) => `"$(printf %s. ${word})"`,
  (word: string) => `"$(case a in a) printf %s. ${word};; esac)"`,
  (word: string) => `"$(# it's ${V} "\nprintf %s. ${word})"`,
  (word: string) => `"$(f() { printf %s. ${word}; }; f other)"`,
  (word: string) => `"$(x=${word}; printf %s. "$x")"`,
  (word: string) => `"$(for x in ${word}; do (printf %s. "$x"); done)"`,
];
/** These differ from `$( )` in their backslashes, so they get only words that have none. */
const inBackquotes = (word: string) => `"\`printf %s. ${word}\`"`;

export const { word: shellWords } = fc.letrec<{ word: Piece; part: Piece }>((tie) => ({
  word: fc.array(tie('part'), { minLength: 1, maxLength: 3 }).map(joined),
  part: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...SIMPLE),
    fc
      .tuple(tie('word'), fc.constantFrom(...AROUND, inBackquotes))
      .map(([word, around]) =>
        around === inBackquotes && /[\\`]/.test(word.source)
          ? word
          : piece(around(word.source), `${word.meaning}.`),
      ),
  ),
}));
