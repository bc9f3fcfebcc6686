// The arguments that make a common program neither write, run something else nor leave the project.
// Only these are granted beyond what a rule names, so a flag that is missing here costs one prompt.
// After a flag, `=` marks a value that is text, `<` one that is a path, and `?` one that may be attached.
import { byEachName } from '../../../shell/table';

export interface Harmless {
  /** A run of letters after one dash stands for each of them. */
  flags?: string;
  /** What further operands may be. Without this there may be none. `targets` are written. */
  operands?: 'paths' | 'targets' | 'text' | RegExp;
  /** What the first operand may be, if that is a pattern or a script and no `-e` gives one. */
  first?: RegExp;
  most?: number;
  /** Its long flags have one dash, so letters cannot be joined. */
  hasWholeFlags?: true;
  /** What follows `--` goes to a program that we cannot see, and is judged by this. */
  passesOn?: Harmless;
  /** Set if `passesOn` holds only for the scripts with such a name. */
  scripts?: RegExp;
  /** Set if a grant for the bare program covers this subcommand. */
  isImplied?: true;
  /** Set if its operands are a remote and then branches. */
  takesBranches?: true;
}

export const EVERYWHERE = '--help --version --verbose --quiet --silent --no-color';

const ANY = /^/;
const SEARCH = `-ivnlcqwxoFPHh -e= -A= -B= -C= -m= --regexp= --after-context= --before-context=
  --context= --max-count= --ignore-case --invert-match --line-number --files-with-matches --count
  --files-without-match --word-regexp --only-matching --fixed-strings --color? --null`;
const DIFF = `-pusbwzRa -U? -M? -C? -S= -G= --stat? --shortstat --numstat --dirstat? --summary --patch
  --name-only --name-status --cached --staged --check --raw --no-patch --unified? --color? --minimal
  --word-diff? --color-words? --color-moved? --diff-filter= --find-renames? --no-renames --exit-code
  --ignore-all-space --ignore-space-change --ignore-blank-lines --merge-base --relative? --patience
  --histogram --no-ext-diff --no-textconv --no-prefix --compact-summary --function-context`;
const LOG = `${DIFF} -ig -n= -L= --oneline --graph --all --decorate? --no-decorate --format? --pretty?
  --abbrev-commit --date= --since= --until= --after= --before= --author= --committer= --grep= --follow
  --max-count= --skip= --reverse --merges --no-merges --first-parent --branches? --tags? --remotes?
  --left-right --count --topo-order --full-history`;
const LISTING = '--list --contains --merged --no-merged --sort= --format= --points-at=';
const REF = /^\w[\w/-]*(?:\.\w[\w/-]*)*$/;

const tests: Harmless = {
  flags: `-t= --run --watch? --watchAll? --runInBand --ci --bail? --passWithNoTests --testNamePattern=
    --testPathPattern= --grep= --no-coverage --noEmit --check`,
  operands: 'paths',
};
const script: Harmless = { flags: '-s --if-present --workspaces --workspace<', passesOn: tests };
const paths = (flags: string): Harmless => ({ flags, operands: 'paths' });
const looks = (flags: string): Harmless => ({ ...paths(flags), isImplied: true });
const targets = (flags: string): Harmless => ({ flags, operands: 'targets' });

/** By program, or by `program:subcommand`. */
export const HARMLESS = byEachName<Harmless>({
  ls: paths('-laAhtrSRdF1iGpnsCU --all --almost-all --color? --sort= --group-directories-first'),
  cat: paths('-nbsAETvet --number'),
  'head tail': paths('-qvfF -n= -c= --lines= --bytes= --follow'),
  wc: paths('-lwcmL --lines --words --bytes --chars'),
  nl: paths('-b= -w='),
  tree: paths('-adfiCFh -L= -I= -P= --dirsfirst --gitignore --noreport'),
  du: paths('-shackm -d= --max-depth='),
  'stat file realpath readlink basename dirname tac md5sum sha1sum sha256sum shasum': paths(''),
  'diff cmp comm': paths('-uqwbBisy -U= --brief --color?'),
  cut: paths('-s -d= -f= -c= -b='),
  sort: paths('-nrufhVbs -k= -t='),
  // A second operand is the file that it writes.
  uniq: { ...paths('-cdui'), most: 1 },
  tr: { flags: '-dsc', operands: 'text' },
  'echo which sleep pwd true false': { flags: '-neP', operands: 'text' },
  printf: { operands: /^(?![^]*%[^a-zA-Z%]*n)/ },
  date: { flags: '-u', operands: /^\+/ },
  'grep egrep fgrep': {
    ...paths(
      `${SEARCH} -rEILsaz --recursive --extended-regexp --include= --exclude= --exclude-dir=`,
    ),
    first: ANY,
  },
  rg: {
    ...paths(`${SEARCH} -SsNUu -g= -t= -T= --glob= --type= --type-not= --hidden --no-ignore --json
      --smart-case --no-heading --heading --multiline --max-depth= --sort=`),
    first: ANY,
  },
  find: {
    ...paths(`-name= -iname= -path= -ipath= -regex= -iregex= -type= -maxdepth= -mindepth= -size= -mtime=
      -mmin= -newer< -perm= -user= -empty -not -o -or -a -and -prune -print -print0 -printf= -ls -quit`),
    hasWholeFlags: true,
  },
  // Other scripts can write with `w`, or run a command with `e`.
  sed: {
    ...paths('-nE'),
    first: /^(?:(?:[\d$]+|\/[^/\\[\n]*\/),?){0,2}[pdq]$|^s(?:\/[^/\\[\n]*){2}\/[gp]*$/,
  },
  awk: { ...paths('-F='), first: /^(?![^]*(?:system|getline|ARGV|ENVIRON|[>|@\\]))/ },
  jq: { ...paths('-rcesSMj --raw-output --compact-output'), first: /^(?![^]*(?:import|include))/ },

  // To allow one of these is to allow what it does to files of the project.
  'mkdir rmdir': targets('-pv --parents'),
  touch: targets('-c'),
  rm: targets('-rRfv --recursive --force'),
  cp: targets('-rRpnv'),
  mv: targets('-nv'),
  tee: targets('-a'),

  git: { flags: '-P --no-pager --no-optional-locks -C<' },
  'git:status': looks('-sbvz -u? --short --branch --porcelain? --untracked-files? --ignored?'),
  'git:diff': looks(DIFF),
  'git:log git:show git:rev-list': looks(LOG),
  'git:shortlog': looks('-sne --all --since= --no-merges'),
  'git:blame': looks('-wsel -L= --porcelain --date='),
  'git:grep': { ...looks(`${SEARCH} -EI --cached --untracked`), first: ANY },
  'git:ls-files': looks('-cmodsz --cached --modified --others --deleted --exclude-standard'),
  'git:ls-tree': looks('-rdl --name-only'),
  'git:rev-parse': looks('--abbrev-ref --short? --verify --show-toplevel --is-inside-work-tree'),
  'git:describe git:merge-base': looks('--tags --always --abbrev? --is-ancestor'),
  'git:branch': { flags: `${LISTING} -arv --all --remotes --show-current`, isImplied: true },
  'git:tag': { flags: `${LISTING} -l -n?`, isImplied: true },
  'git:remote': { flags: '-v', isImplied: true },
  'git:stash': { operands: /^(?:list|show)$/, most: 1 },
  'git:add': paths('-Auv --all --update'),
  'git:commit': paths('-aqs -m= --message= --all --signoff'),
  // A name cannot be an address, a forced update or a deletion.
  'git:fetch git:pull git:push': {
    takesBranches: true,
    flags: '-q --ff-only --dry-run',
    first: /^\w[\w-]*$/,
    operands: REF,
  },

  'npm pnpm yarn bun': { flags: '-s' },
  'npm:test npm:t': { ...script, operands: 'paths' },
  'npm:run npm:run-script pnpm:run yarn:run bun:run': {
    ...script,
    scripts: /^(?:test|spec|lint|check|typecheck)(?::(?!.*(?:fix|update)).*)?$/,
  },
  'npm:ls npm:list npm:outdated': { flags: '--depth= --all --json', isImplied: true },
  'npm:install npm:i npm:ci': { flags: '--ignore-scripts --no-audit --no-fund --dry-run' },
  'pnpm:test yarn:test bun:test jest mocha': { ...tests, passesOn: tests },
  'vitest:run': { ...tests, isImplied: true },
  // A bare word could be a subcommand, such as `init`.
  vitest: { ...tests, operands: /[./]/ },
  pytest: paths('-xqvsl -k= -m= -r= --tb= --maxfail= --lf --ff --collect-only --no-header'),
  'cargo:test cargo:check cargo:build cargo:clippy': {
    ...paths('-qv -p= --package= --lib --tests --test= --all --workspace --all-targets --release'),
    passesOn: paths('--nocapture --exact --test-threads= -D='),
  },
  'go:test go:vet go:build': {
    flags: '-v -race -short -cover -failfast -run= -count= -timeout=',
    operands: /^\.(?:\/|$)/,
    hasWholeFlags: true,
  },
  tsc: { flags: '--noEmit --pretty --strict --skipLibCheck' },
  eslint: paths('--max-warnings= --ext='),
  'mypy flake8 ruff:check': paths('--strict --select= --ignore='),
  prettier: paths('-cl --check --list-different'),
  make: { flags: '-sk -j?' },
  'docker:ps docker:images': { flags: '-aq --all --filter= --format=', isImplied: true },
  'docker:logs': { flags: '-ft -n= --tail= --since=', operands: REF },
  'kubectl:get kubectl:describe kubectl:logs': {
    flags: '-A -n= -l= --namespace= --all-namespaces --tail=',
    operands: REF,
  },
  'gh:pr gh:issue gh:run': { flags: '--json= --state= --limit= --comments', operands: /^\d+$/ },
  timeout: { operands: /^[\d.]+[smh]?$/, most: 1 },
});
