// Follows a shell line through its syntax, taking every branch, and notes each command and redirection.
import { forEachChild, parse } from 'unbash';
import type {
  Command as CommandNode,
  CommandArgument,
  ParsedScript,
  Redirection,
  SyntaxNode,
} from 'unbash';
import { COMPUTED, pathAt, shown } from './computed';
import { Findings } from './findings';
import { either, withVariable, type Scope } from './scope';
import { runCommand, settled, type Outcome } from './simple-command';
import { withinTimeLimit } from './time-limit';
import { fieldsOf, textOf, type Expander } from './words';

const MAX_LOOP_WORDS = 32;
const NOT_FILES = /^\/dev\/(?:null|zero|tty|std(?:in|out|err)|fd\/\d+)$/;

export class LineReader {
  constructor(readonly findings: Findings) {}

  read(text: string, scope: Scope, input?: string): Outcome {
    this.findings.spend(text.length);
    return withinTimeLimit(text, () => this.visit(parse(text), scope, input));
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
        for (const [index, command] of node.commands.entries())
          last = this.visit(command, scope, index === 0 ? input : last.output);
        return settled(
          node.commands.length > 1 ? scope : either(last.ok, last.failed),
          last.output,
        );
      }
      case 'Subshell':
        return settled(scope, visit(node.body).output);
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
        // It is read where it is defined, as a later call of the agent's may be what runs it.
        const { ok } = visit(node.body, { folders: scope.folders, variables: new Map() });
        const changed = [...ok.variables.keys()].reduce(
          (at, name) => withVariable(at, name, COMPUTED),
          { ...scope, folders: ok.folders },
        );
        return settled(either(scope, changed), '');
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
    const { words, redirects } = withZshRedirections(node);
    const expander = this.expander(scope);
    const argv = words.flatMap((word) => this.argument(word, expander));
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
    return this.redirected(redirects, scope, input, (given) =>
      argv.length === 0
        ? settled(assigned, '')
        : runCommand({ argv, assignments, input: given }, scope, this),
    );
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
