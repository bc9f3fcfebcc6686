// Sorts a command's arguments into those that a grant names and those that go further.
import { matchSequence, type Part } from '../../../base/wildcards';
import { plainPath } from '../../../shell/command-pattern';
import { EVERYWHERE, HARMLESS, type Harmless } from './harmless-arguments';

/** What the disk and the shell make of a word. */
export interface Surroundings {
  /** Whether it stays in the project as a path. */
  holds: (word: string, isWritten?: boolean) => boolean;
  /** Whether the shell may make several words of it. */
  isGlob: (word: string) => boolean;
}

/** `named` has the words of the grant after its program. The result is the first that is not covered. */
export function uncoveredArgument(
  program: string,
  args: string[],
  named: string[],
  around: Surroundings,
): string | undefined {
  return new ArgumentReader(program, args, named, around).firstUncovered();
}

/** `*` stands for any text. */
export function fits(wanted: string, word: string): boolean {
  const parts = Array.from(wanted, (char): Part => (char === '*' ? 'many' : (one) => one === char));
  return matchSequence(parts, Array.from(word));
}

class ArgumentReader {
  private readonly left: string[];
  private readonly wanted: string[];
  private rules: Harmless;
  private flags: Map<string, string>;
  /** The operands so far, without a subcommand that has rules of its own. */
  private count = 0;
  private maySeeSubcommand = true;
  private hasScript = false;
  private isAfterDashes = false;
  private endsOpen = false;
  private namesOperand = false;
  /** The last operand that the grant names for a push, once it has named the remote. */
  private branch: string | undefined;

  constructor(
    private readonly program: string,
    args: string[],
    named: string[],
    private readonly around: Surroundings,
  ) {
    this.left = args.toReversed();
    this.wanted = [...named];
    this.rules = HARMLESS.get(program) ?? {};
    this.flags = flagsOf(this.rules);
  }

  firstUncovered(): string | undefined {
    for (let word = this.left.pop(); word !== undefined; word = this.left.pop()) {
      const isFlag = !this.isAfterDashes && /^-./.test(word);
      // A wildcard in a flag could match a file whose name is another flag.
      if (isFlag && this.around.isGlob(word) && !/^--[\w-]+=/.test(word)) return word;
      if (!(isFlag ? this.takesFlag(word) : this.takesOperand(word))) return word;
    }
    // What the grant names may have gone by as the value of a flag.
    return this.wanted.find((word) => !word.startsWith('-'));
  }

  private follow(rules: Harmless): void {
    this.rules = rules;
    this.flags = flagsOf(rules);
  }

  private takesFlag(word: string): boolean {
    if (word === '--') {
      const { passesOn, operands } = this.rules;
      if (passesOn) this.follow(passesOn);
      // A program that we do not know may hand what follows to another, as flags.
      else this.isAfterDashes = operands !== undefined && !this.rules.hasWholeFlags;
      return true;
    }
    if (this.takesNamedFlag(word)) return true;
    if (/^-\d+$/.test(word)) return this.flags.get('-n') === '=';
    if (word.startsWith('--') || this.rules.hasWholeFlags) {
      const [, name = '', attached] = /^([^=]*)(?:=([^]*))?$/.exec(word) ?? [];
      return this.takesValue(name, attached);
    }
    for (let at = 1; at < word.length; at++) {
      const name = `-${word.charAt(at)}`;
      if (this.flags.get(name)) return this.takesValue(name, word.slice(at + 1) || undefined);
      if (!this.flags.has(name) && !this.namesLetter(word.charAt(at))) return false;
    }
    return true;
  }

  private namesLetter(letter: string): boolean {
    return this.wanted.some((word) => /^-[a-zA-Z]{1,4}$/.test(word) && word.includes(letter));
  }

  private takesNamedFlag(word: string): boolean {
    const at = this.wanted.findIndex((one) => one.startsWith('-') && fits(one, word));
    if (at < 0) return false;
    const [flag, value] = this.wanted.slice(at);
    if (flag !== word && !this.around.holds(word.replace(/^[^=]*=/, ''))) return false;
    const takesValue = /[=<]/.test(this.flags.get(word) ?? '');
    this.wanted.splice(at, 1);
    if (value !== undefined && !value.startsWith('-') && value === this.left.at(-1) && takesValue) {
      this.wanted.splice(at, 1);
      this.left.pop();
      return true;
    }
    if (takesValue && value === '*') this.wanted.splice(at, 1);
    return !takesValue || this.takesValue(word, undefined);
  }

  private takesValue(name: string, attached: string | undefined): boolean {
    const kind = this.flags.get(name);
    if (kind === undefined || kind === '?') return kind === '?';
    if (kind === '') return attached === undefined;
    const value = attached ?? this.left.pop() ?? '';
    this.hasScript ||= name === '-e' || name === '--regexp';
    if (attached === undefined && this.around.isGlob(value))
      return kind === '=' && this.around.holds(value);
    // If the program does not take it for the value after all, it must not be a flag.
    if (attached === undefined && /^-\D/.test(value)) return this.hasScript;
    return kind === '=' || this.around.holds(value);
  }

  private takesOperand(word: string): boolean {
    const { holds, isGlob } = this.around;
    const at = this.wanted.findIndex((one) => !one.startsWith('-'));
    const wanted = this.wanted[at];
    if (wanted !== undefined) {
      if (!fits(plainPath(wanted), plainPath(word))) return false;
      this.wanted.splice(at, 1);
      this.namesOperand = true;
      this.endsOpen = wanted === '*' && at === this.wanted.length;
    }
    const subcommand = this.maySeeSubcommand && HARMLESS.get(`${this.program}:${word}`);
    this.maySeeSubcommand = false;
    if (subcommand) {
      this.follow(subcommand);
      return wanted !== undefined || subcommand.isImplied === true;
    }
    const { operands, first, scripts, most = Infinity } = this.rules;
    if (scripts && !scripts.test(word)) this.follow({ flags: this.rules.flags });
    const isFirst = this.count++ === 0 && !this.hasScript;
    // `git push origin topic` says which branch may be pushed, and `git push origin` does not.
    if (this.rules.takesBranches && !isFirst) this.branch = wanted ?? this.branch;
    if (this.branch !== undefined && !fits(this.branch, word)) return false;
    if (wanted !== undefined && !wanted.includes('*')) return true;
    if (this.count > most || (isGlob(word) && (most < Infinity || !holds(word)))) return false;
    // With a later `-e`, the first operand is a file after all.
    const mayBeFile =
      this.flags.get('-e') === '=' &&
      this.left.some((later) => /^-[a-zA-Z]*e|^--regexp/.test(later));
    if (first && isFirst && !mayBeFile)
      return first.test(word) && (!isGlob(word) || first.source === '^');
    // `rm -rf dist` says which files may go, and `rm` does not.
    if (operands === 'targets' && wanted === undefined && this.namesOperand && !this.endsOpen)
      return false;
    if (operands === 'text') return true;
    if (operands instanceof RegExp) return operands.test(word) && holds(word);
    const isWelcome = operands !== undefined || wanted !== undefined || this.endsOpen;
    return isWelcome && holds(word, operands === 'targets');
  }
}

/** Each flag, with the mark for its value. */
function flagsOf({ flags = '', hasWholeFlags }: Harmless): Map<string, string> {
  const entries = `${EVERYWHERE} ${flags}`.trim().split(/\s+/);
  return new Map(
    entries.flatMap((entry): [string, string][] => {
      const name = entry.replace(/[=<?]$/, '');
      const mark = entry.slice(name.length);
      if (hasWholeFlags || name.startsWith('--')) return [[name, mark]];
      return Array.from(name.slice(1), (letter) => [`-${letter}`, mark]);
    }),
  );
}
