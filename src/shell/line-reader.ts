// Follows a shell line through its syntax, taking every branch, and notes each command and redirection.
import { forEachChild, parse } from 'unbash';
import type {
  Command as CommandNode,
  CommandArgument,
  ParsedScript,
  Redirection,
  SyntaxNode,
} from 'unbash';
import { COMPUTED, DOWNLOADED, isDownloaded, pathAt, shown } from './computed';
import { Findings } from './findings';
import type { Command } from './reading';
import { either, withVariable, type Scope } from './scope';
import { runCommand, settled, type Outcome } from './simple-command';
import { withinTimeLimit } from './time-limit';
import { fieldsOf, programIn, textOf, type Expander } from './words';

const MAX_LOOP_WORDS = 32;
const NOT_FILES = /^\/dev\/(?:null|zero|tty|std(?:in|out|err)|fd\/\d+)$/;

interface ShellFunction {
  body: SyntaxNode;
  /** What is known where it is defined, for a call that the line does not make. */
  scope: Scope;
  state: 'defined' | 'running' | 'recursing' | 'called';
}

export class LineReader {
  private readonly functions = new Map<string, ShellFunction[]>();
  private traps: { script: string; scope: Scope }[] = [];

  constructor(readonly findings: Findings) {}

  /** A function that the line never calls is read too, as a later call of the agent's may run it. */
  readWhole(line: string, scope: Scope): void {
    this.read(line, scope);
    withinTimeLimit(line, () => {
      for (let left = this.uncalled(); left.length > 0; left = this.uncalled())
        for (const one of left) this.withTraps(() => this.call(one, one.scope, undefined));
    });
  }

  read(text: string, scope: Scope, input?: string): Outcome {
    this.findings.spend(text.length);
    return withinTimeLimit(text, () => this.withTraps(() => this.visit(parse(text), scope, input)));
  }

  trap(script: string, scope: Scope): void {
    this.traps.push({ script, scope });
  }

  /** Reads a shell's commands, and then the traps that they have set. */
  private withTraps(work: () => Outcome): Outcome {
    const outer = this.traps;
    this.traps = [];
    const outcome = work();
    this.widenTraps(either(outcome.ok, outcome.failed));
    const own = this.traps;
    this.traps = outer;
    for (const { script, scope } of own) this.read(script, scope);
    return outcome;
  }

  /** A trap may run before any later command. A variable that is set only later is empty until then. */
  private widenTraps(now: Scope): void {
    for (const trap of this.traps) {
      const filled = (scope: Scope, other: Scope): Scope => ({
        ...scope,
        variables: new Map([...other.variables, ...scope.variables]),
        isOver: false,
      });
      this.findings.spend(1 + trap.scope.variables.size + now.variables.size);
      trap.scope = either(filled(trap.scope, now), filled(now, trap.scope));
    }
  }

  private uncalled(): ShellFunction[] {
    const all = [...this.functions.values()].flat();
    this.findings.spend(all.length);
    return all.filter(({ state }) => state === 'defined');
  }

  /** What a function sets may be local to it, so the caller no longer knows those variables. */
  private call(called: ShellFunction, scope: Scope, input: string | undefined): Outcome {
    // One that calls itself is read once more, with arguments that are not known.
    if (called.state === 'recursing') return settled(scope);
    const before = called.state;
    called.state = before === 'running' ? 'recursing' : 'running';
    const start = before === 'running' ? { folders: scope.folders, variables: new Map() } : scope;
    const { ok, failed, output } = this.visit(called.body, start, input);
    called.state = before === 'running' ? 'running' : 'called';
    const end = either(ok, failed);
    return settled(either(scope, { ...end, isOver: false }), output);
  }

  private visit(node: SyntaxNode, scope: Scope, input: string | undefined): Outcome {
    this.findings.spend(1);
    const visit = (child: SyntaxNode, at = scope): Outcome => this.visit(child, at, input);
    switch (node.type) {
      case 'Script':
      case 'CompoundList': {
        const error = node.type === 'Script' ? node.errors?.[0] : undefined;
        if (error) this.findings.doubt(`The line is not valid shell: ${shown(error.message)}.`);
        let last = settled(scope, '');
        for (const statement of node.commands) {
          const next = visit(statement, either(last.ok, last.failed));
          last = { ...next, output: last.output + next.output };
        }
        return last;
      }
      case 'Statement':
        return node.background ? settled(scope, visit(node.command).output) : visit(node.command);
      case 'AndOr': {
        let last = settled(scope, '');
        for (const [index, command] of node.commands.entries()) {
          const isOr = node.operators[index - 1] === '||';
          const next = visit(command, isOr ? last.failed : last.ok);
          last = {
            ok: isOr ? either(last.ok, next.ok) : next.ok,
            failed: isOr || index === 0 ? next.failed : either(last.failed, next.failed),
            output: last.output + next.output,
          };
        }
        return last;
      }
      case 'Pipeline': {
        let last = settled(scope, '');
        let writer: Command | undefined;
        for (const [index, command] of node.commands.entries()) {
          const first = this.findings.commands.length;
          last = this.visit(command, scope, index === 0 ? input : last.output);
          const [only, another] = this.findings.commands.slice(first, first + 2);
          const simple = command.type === 'Command' && !another ? only : undefined;
          if (writer && simple) writer.pipesInto = simple;
          writer = simple;
        }
        return settled(
          node.commands.length > 1 ? scope : either(last.ok, last.failed),
          last.output,
        );
      }
      case 'Subshell':
        return settled(scope, this.withTraps(() => visit(node.body)).output);
      case 'BraceGroup':
        return visit(node.body);
      case 'Command':
        return this.inEachFolder(scope, (one) => this.command(node, one, input));
      case 'Redirected':
        return this.inEachFolder(scope, (one) =>
          this.redirected(node.redirects, one, input, (given) =>
            this.visit(node.command, one, given),
          ),
        );
      case 'If': {
        const ends: Outcome[] = [];
        let rest = scope;
        for (const { clause, then } of [node, ...node.elif]) {
          const tested = visit(clause, rest);
          ends.push(visit(then, tested.ok));
          rest = tested.failed;
        }
        return anyOf([...ends, node.else ? visit(node.else, rest) : settled(rest, '')]);
      }
      case 'For': {
        const expander = this.expander(scope);
        const words = node.wordlist?.flatMap((word) => fieldsOf(word, expander)) ?? [COMPUTED];
        let last = settled(scope, '');
        for (const word of words.length > MAX_LOOP_WORDS ? [COMPUTED] : words) {
          const next = visit(node.body, withVariable(last.ok, node.name.value, word));
          last = settled(either(last.ok, either(next.ok, next.failed)), last.output + next.output);
        }
        return last;
      }
      case 'While': {
        const round = (at: Scope): Scope => anyOf([visit(node.body, visit(node.clause, at).ok)]).ok;
        // The second round sees what the first may have changed.
        const later = either(scope, round(scope));
        return settled(later === scope ? scope : either(later, round(later)));
      }
      case 'Function': {
        // Two branches may each define it, so a later definition does not replace an earlier one.
        const known = this.functions.get(node.name.value) ?? [];
        const unknown = { folders: scope.folders, variables: new Map() };
        if (!known.some(({ body }) => body === node.body))
          known.push({ body: node.body, scope: unknown, state: 'defined' });
        this.functions.set(node.name.value, known);
        this.findings.spend(known.length);
        return settled(scope, '');
      }
      default: {
        const outcomes = [settled(scope, '')];
        forEachChild(node, (child) => void outcomes.push(visit(child)));
        return anyOf(outcomes);
      }
    }
  }

  private inEachFolder(scope: Scope, work: (scope: Scope) => Outcome): Outcome {
    if (scope.folders.length === 1) return work(scope);
    const outcomes = scope.folders.map((folder) => work({ ...scope, folders: [folder] }));
    return outcomes.reduce((a, b) => ({
      ok: either(a.ok, b.ok),
      failed: either(a.failed, b.failed),
      output: a.output === b.output ? a.output : COMPUTED,
    }));
  }

  private command(node: CommandNode, scope: Scope, input: string | undefined): Outcome {
    this.widenTraps(scope);
    const { words, redirects } = withZshRedirections(node);
    const expander = this.expander(scope);
    const substituted = this.findings.commands.length;
    const argv = words.flatMap(
      (word, index) => (index === 0 && programIn(word, expander)) || this.argument(word, expander),
    );
    if (argv[0] === 'export')
      for (const inner of this.findings.commands.slice(substituted)) inner.isExported = true;
    let assigned = scope;
    const first = this.findings.commands.length;
    const assignments = node.prefix.flatMap((item) => {
      if (item.type !== 'Assignment') return [];
      const [text = ''] = this.argument(item, this.expander(assigned));
      assigned = withVariable(assigned, item.name, text.slice(item.name.length + 1));
      return text;
    });
    if (argv.length > 0)
      for (const inner of this.findings.commands.slice(first)) inner.isHandedOn = true;
    return this.redirected(redirects, scope, input, (given) => {
      if (argv.length === 0) return settled(assigned, '');
      const outcome = runCommand({ argv, assignments, input: given }, scope, this);
      const calls = [...(this.functions.get(argv[0] ?? '') ?? [])].map((one) =>
        this.call(one, { ...assigned, positional: argv }, given),
      );
      if (calls.length === 0) return outcome;
      const end = { ...anyOf([outcome, ...calls]).ok, positional: scope.positional };
      return settled(end, calls.some(({ output }) => isDownloaded(output)) ? DOWNLOADED : COMPUTED);
    });
  }

  private argument(word: CommandArgument, expander: Expander): string[] {
    if (word.type === 'Word') return fieldsOf(word, expander);
    const { name, value } = word;
    if (value.type === 'Word' && !word.append && !word.index)
      return [`${name}=${textOf(value, expander)}`];
    expander.search(word);
    return [`${name}=${COMPUTED}`];
  }

  private redirected(
    redirects: readonly Redirection[],
    scope: Scope,
    piped: string | undefined,
    work: (input: string | undefined) => Outcome,
  ): Outcome {
    if (redirects.length === 0) return work(piped);
    const { findings } = this;
    const expander = this.expander(scope);
    const targets: { path: string; operator: string; isOutput: boolean }[] = [];
    let input = piped;
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        input = textOf({ parts: redirect.body.parts, value: redirect.body.text }, expander);
        continue;
      }
      const { operator, target, descriptor } = redirect;
      const word = target ? textOf(target, expander) : '';
      // zsh reads `>!file` as Bash does `>|file`.
      const text = operator.includes('>') ? word.replace(/^!(?=.)/, '') : word;
      if (operator === '<<<') input = `${text}\n`;
      if (operator === '<<<' || (operator.endsWith('&') && /^\d*-?$/.test(text))) continue;
      const path = pathAt(scope.folders[0] ?? COMPUTED, text);
      if (operator.startsWith('<')) input = findings.contentOf(path);
      const isOutput = !descriptor || ('value' in descriptor && descriptor.value === 1);
      targets.push({ path, operator, isOutput: isOutput && operator.includes('>') });
    }
    const first = findings.commands.length;
    const outcome = work(input);
    const command = findings.commands[first];
    for (const { path, operator, isOutput } of targets) {
      if (NOT_FILES.test(path)) continue;
      const keeps = operator.endsWith('>>') || operator === '<>';
      const isBlank = isOutput && outcome.output.trim() === '';
      const how = keeps ? 'edit' : isBlank ? 'empty' : 'replace';
      if (operator.startsWith('<')) findings.use({ path, how: 'read', isDeep: false, command });
      if (operator.includes('>')) findings.use({ path, how, isDeep: false, command });
      if (isOutput) findings.write(path, (keeps ? COMPUTED : '') + outcome.output);
    }
    return targets.some(({ isOutput }) => isOutput) ? { ...outcome, output: '' } : outcome;
  }

  private expander(scope: Scope): Expander {
    return {
      scope,
      outputOf: (script: ParsedScript | undefined) => {
        if (script) return this.visit(script, scope, undefined).output;
        this.findings.doubt('A substitution in the line cannot be read.');
        return COMPUTED;
      },
      fileWith: (text) => this.findings.pipeWith(text),
      search: (node) => forEachChild(node, (child) => void this.visit(child, scope, undefined)),
      spend: (amount) => this.findings.spend(amount),
    };
  }
}

/** In zsh, `>! file` writes to the file. Bash's grammar makes `!` the target, and the file an argument. */
function withZshRedirections(node: CommandNode): {
  words: CommandArgument[];
  redirects: Redirection[];
} {
  const words = node.name ? [node.name, ...node.args] : [];
  const redirects = node.redirects.map((redirect) => {
    if (redirect.type === 'HereDoc' || redirect.target?.text !== '!') return redirect;
    const at = words.findIndex(({ pos }) => pos >= redirect.end);
    const [target] = at < 0 ? [] : words.splice(at, 1);
    return target?.type === 'Word' ? { ...redirect, target } : redirect;
  });
  return { words, redirects };
}

function anyOf(outcomes: Outcome[]): Outcome {
  const scope = outcomes.flatMap(({ ok, failed }) => [ok, failed]).reduce(either);
  return settled(scope, outcomes.some(({ output }) => output !== '') ? COMPUTED : '');
}
