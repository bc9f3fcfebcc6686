// Puts the filters of hooks into our spelling. Each means what its author meant, or is an error.
import type { JsonPath, Problem } from '../../model/hooks/diagnostic';
import { gateOf, isToolTrigger, parseTrigger, traitsOf, type Trigger } from '../../model/triggers';
import type { HookJson } from '../schema/hook-file';
import { isCommonProgram, readCommand } from './commands';
import { contradictionsIn } from './contradictions';
import { readBranches, readGlob } from './globs';
import { MAX_READ_LENGTH, spelled, type Meaning, type Stance } from './meaning';
import { readSubjectMatcher } from './subject-matcher';
import { readToolMatcher, type ToolSpellings } from './tool-matcher';

type Reader = (written: string, stance: Stance) => Meaning;

export function readFilters(
  written: HookJson[],
  tools: ToolSpellings = new Map(),
): { hooks: HookJson[]; problems: Problem[] } {
  const problems: Problem[] = [];
  const hooks = written.map((hook, index) => {
    const trigger = parseTrigger(hook.trigger);
    if (!trigger) return hook;
    const reader = new FilterReader(hook, trigger, tools);
    const read = reader.read();
    for (const problem of reader.problems)
      problems.push({ ...problem, path: ['hooks', index, ...problem.path] });
    return read;
  });
  return { hooks, problems };
}

class FilterReader {
  readonly problems: Problem[] = [];
  private readonly stance: Stance;

  constructor(
    private readonly hook: HookJson,
    private readonly trigger: Trigger,
    private readonly tools: ToolSpellings,
  ) {
    const { decision, guard, background } = hook;
    const stops = guard !== undefined || (decision !== undefined && decision !== 'allow');
    // A script that is asked for a permission can grant it too.
    const mayGrant = background !== true && gateOf(trigger)?.takes.includes('grant');
    this.stance = stops ? 'stops' : decision === 'allow' || mayGrant ? 'permits' : 'runs';
  }

  read(): HookJson {
    const { hook } = this;
    const read = { ...hook };
    for (const key of ['files', 'reads', 'writes'] as const)
      if (hook[key]) read[key] = this.list([key], hook[key], readGlob);
    if (hook.commands) read.commands = this.list(['commands'], hook.commands, readCommand);
    if (hook.except) read.except = this.list(['except'], hook.except, readException, 'permits');
    if (hook.when) {
      const { branches, languages } = hook.when;
      read.when = {
        ...hook.when,
        branches: branches && this.list(['when', 'branches'], branches, readBranches),
        languages: languages && [languages].flat().flatMap((one) => one.trim().split(/ ?[,|] ?/)),
      };
    }
    Object.assign(read, this.matcher());
    const isRight = this.problems.every(({ warning }) => warning);
    if (isRight && isToolTrigger(this.trigger)) this.problems.push(...contradictionsIn(read));
    return read;
  }

  private list(
    path: JsonPath,
    given: string | string[],
    reader: Reader,
    stance = this.stance,
  ): string[] {
    return [given].flat().flatMap((written, index) => {
      if (written.length > MAX_READ_LENGTH) return written;
      const meaning = reader(written, stance);
      this.report(Array.isArray(given) ? [...path, index] : path, meaning, stance);
      return meaning.entries.length > 0 ? meaning.entries : written;
    });
  }

  private matcher(): Partial<HookJson> {
    const { hook, stance, trigger } = this;
    const { matcher: written = '' } = hook;
    if (written === '' || written === '*' || written.length > MAX_READ_LENGTH) return {};
    if (!isToolTrigger(trigger)) {
      const meaning = readSubjectMatcher(written, traitsOf(trigger).subject);
      this.report(['matcher'], meaning, stance);
      return { matcher: meaning.entries.join('|') };
    }
    const meaning = readToolMatcher(written, stance, this.tools);
    const matcher = meaning.entries.join('|');
    if (!meaning.call) {
      this.report(['matcher'], { ...meaning, entries: [matcher] }, stance);
      return { matcher };
    }
    const { key, entries } = meaning.call;
    const reader = key === 'commands' ? readCommand : readGlob;
    const plain = spelled(entries.flatMap((entry) => reader(entry, 'permits').entries));
    if (hook[key] || stance === 'permits') {
      const message = `A "matcher" holds only names of tools. Remove it, and write "${key}": ${plain}.`;
      this.problems.push({ path: ['matcher'], message });
      return {};
    }
    return { matcher, [key]: entries.flatMap((entry) => this.list(['matcher'], entry, reader)) };
  }

  private report(path: JsonPath, meaning: Meaning, stance: Stance): void {
    const { entries, error, warning, isMisspelt } = meaning;
    if (error !== undefined) {
      this.problems.push({ path, message: error });
    } else if (isMisspelt && stance === 'permits') {
      const message = `What lets a call through must be spelt exactly. Write ${spelled(entries)}.`;
      this.problems.push({ path, message });
    } else if (warning !== undefined) {
      this.problems.push({ path, message: warning, warning: 'CONFIG_SUSPECT' });
    }
  }
}

/** An exception is tried as a command and as a glob, so it is judged as the one that it looks like. */
function readException(written: string): Meaning {
  const [first = '', second] = written.trim().split(/\s+/);
  const hasWords = second !== undefined && /^[\w-]+(?:=.*)?$/.test(first);
  const isCommand =
    /^Bash\(|^[a-z]+:\*$/.test(first) ||
    (hasWords && (isCommonProgram(first) || !/\/|\*\./.test(written)));
  return (isCommand ? readCommand : readGlob)(written, 'permits');
}
