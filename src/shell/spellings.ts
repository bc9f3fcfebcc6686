// How common programs spell their flags. `r|R|recursive` is one flag, which goes by its last name, and
// `=` marks one that takes a value. `git:push` is a subcommand.
// A flag that is not here is taken as it is written.
import { byEachName, setOf } from './table';

const SEARCH = `e|regexp= f|file= m|max-count= A|after-context= B|before-context= C|context=
  l|files-with-matches c|count q|quiet i|ignore-case v|invert-match n|line-number`;
const TRANSFER =
  'f|force i|interactive b|backup t|target-directory= T|no-target-directory S|suffix=';
const PACKAGES = `g|global D|save-dev f|force y|yes w|workspace= C|prefix= dir= cwd= F|filter=
  registry= tag= access= otp= loglevel= userconfig= p|package= c|call= dry-run`;
const CONTAINER = `e|env= env-file= u|user= w|workdir= v|volume= p|publish= name= network= mount=
  entrypoint= platform= l|label= m|memory= cpus= index= d|detach i|interactive t|tty rm`;

export const SPELLINGS = byEachName({
  // Files
  rm: 'r|R|recursive f|force d|dir i|interactive v|verbose',
  cp: `${TRANSFER} r|R|recursive a|archive n|no-clobber`,
  mv: `${TRANSFER} n|no-clobber`,
  ln: `${TRANSFER} s|symbolic n|h|no-target-directory`,
  install: 'd|directory t|target-directory= m|mode= o|owner= g|group=',
  'chmod chown chgrp chattr': 'R|recursive v|verbose reference=',
  'mkdir touch': 'p|parents m|mode= d|date= t= r|reference=',
  mktemp: 'd|directory p|tmpdir= t suffix=',
  truncate: 's|size= r|reference=',
  shred: 'n|iterations= s|size= u|remove',
  tee: 'a|append',
  patch: 'p|strip= i|input= d|directory= o|output=',
  'head tail': 'n|lines= c|bytes= f|follow',
  cut: 'd|delimiter= f|fields= c|characters= b|bytes=',
  sort: 'o|output= k|key= t|field-separator= compress-program=',
  shuf: 'o|output= n|head-count= i|input-range=',
  uniq: 'f|skip-fields= s|skip-chars= w|check-chars=',
  xxd: 'c|cols= g|groupsize= l|len= s|seek= o= n|name=',
  iconv: 'o|output= f|from-code= t|to-code=',
  base64: 'o|output= i|input= w|wrap= b|break=',
  tree: 'o|output= L= I= P=',
  less: 'o|O|LOG-FILE|log-file= p|pattern=',
  openssl: 'out= keyout=',
  sed: 'i|I|in-place e|expression= f|file= n|quiet E|r|regexp-extended',
  'awk gawk mawk': 'F|field-separator= v|assign= f|file= i|include=',
  'jq yq': 'i|inplace f|from-file= r|raw-output indent= o|output-format=',
  'grep egrep fgrep zgrep': `${SEARCH} r|R|recursive include= exclude= exclude-dir= d|directories=`,
  'rg ag ack': `${SEARCH} g|iglob|glob= t|type= T|type-not= r|replace= files pre=`,
  tar: 'c|create x|extract t|list r|append f|file= C|directory= exclude= T|files-from= remove-files',
  zip: 'r|recurse-paths m|move x|exclude= P|password=',
  unzip: 'd|directory= l|list p x=',
  rsync: 'r|recursive a|archive n|dry-run e|rsh= exclude= include= exclude-from= f|filter= delete',
  scp: 'r|recursive i= P= o= F= J= l= c=',
  curl: `o|output= O|remote-name X|request= H|header= d|data= data-binary= data-raw= data-urlencode=
    json= F|form= T|upload-file= u|user= K|config= A|user-agent= w|write-out= m|max-time= cacert=
    E|cert= key= b|cookie= c|cookie-jar= netrc-file= retry= x|proxy= D|dump-header= trace=
    trace-ascii= stderr=`,
  wget: `O|output-document= o|output-file= P|directory-prefix= post-file= body-file= header= method=
    save-cookies=`,
  'prettier biome': 'w|write c|check config= ignore-path=',
  crontab: 'r|remove l|list u|user=',

  // Programs that start others
  'sudo doas': `u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R|chroot= T= U= r= t=
    s|shell i|login l|list e|edit`,
  env: 'u|unset= C|chdir= S|split-string= i|ignore-environment',
  'su runuser': 'c|command= s|shell= g|group= u|user=',
  'sh bash dash zsh ksh ash fish': 'c s n o= O= rcfile= init-file= version help',
  'nice ionice': 'n|adjustment= c|class=',
  timeout: 's|signal= k|kill-after=',
  time: 'f|format= o|output=',
  stdbuf: 'i|input= o|output= e|error=',
  exec: 'a=',
  flock: 'w|timeout= E= c|command=',
  watch: 'n|interval= x|exec',
  'strace ltrace': 'o|output= e= p= s=',
  xargs: `I|J= i|replace n|max-args= P|max-procs= L|max-lines= s|max-chars= d|delimiter= E= a|arg-file=
    0|null r|no-run-if-empty`,
  parallel: 'j|jobs= n= I= dry-run',
  'dotenv dotenvx env-cmd': 'e= f|file= v= c',
  arch: 'arch= e= d=',
  xcrun: 'sdk= toolchain= f|find',
  caffeinate: 't= w=',
  'sandbox-exec taskpolicy': 'f= n= p= D= c= d= t= l=',
  'pkexec run0 systemd-run': 'u|unit= p|property= E|setenv= D|chdir=',
  script: 'c|command= t=',
  'nix-shell': 'run|command=',
  osascript: 'e|eval= l=',
  concurrently: 'n|names= c|prefix-colors= p|prefix= s|success=',
  'heroku railway': 'a|app= r|remote= s|service= e|environment=',
  ssh: 'i= p= o= l= F= J= L= R= D= b= c= E= m= O= S= W= w=',
  'npm pnpm yarn bun npx pnpx bunx': PACKAGES,
  'uv uvx poetry pipenv pipx conda': 'with= from= p|python= project= directory= n|name= env-file=',
  'python python2 python3': 'c= m= W= X=',
  'node nodejs tsx ts-node': 'e|p|print|eval= r|require= import= env-file= input-type= loader=',
  'perl ruby': 'e|E|eval= i|in-place I= M= r=',
  php: 'r|eval= d=',

  // git. Its own flags stand before the subcommand.
  git: 'C|directory= c|config= git-dir= work-tree= namespace= P|no-pager',
  'git:push': `f|force d|delete n|dry-run u|set-upstream o|push-option= repo= no-verify mirror prune
    force-with-lease force-if-includes tags all q|quiet v|verbose`,
  'git:commit': `n|no-verify m|message= F|file= a|all C|reuse-message= c|reedit-message= author= date=
    t|template= amend dry-run s|signoff trailer= fixup= u|untracked-files S|gpg-sign`,
  'git:merge': 'no-verify m|message= s|strategy= X|strategy-option= abort',
  'git:rebase': 'no-verify x|exec= i|interactive onto= s|strategy= X|strategy-option= abort',
  'git:reset': 'hard soft mixed merge keep p|patch q|quiet',
  'git:clean': 'f|force n|dry-run i|interactive d x X e|exclude= q|quiet',
  'git:checkout':
    'f|force b= B= orphan= p|patch t|track d|detach ours theirs m|merge q|quiet conflict=',
  'git:switch': 'f|discard-changes|force c|create= C|force-create= d|detach',
  'git:restore': 'S|staged W|worktree s|source= p|patch ours theirs',
  'git:branch': 'd|delete D f|force m|move M c|copy C r|remotes a|all u|set-upstream-to=',
  'git:tag': 'd|delete f|force m|message= a|annotate l|list',
  'git:stash': 'm|message= u|include-untracked a|all p|patch k|keep-index S|staged output=',
  'git:rm': 'f|force r|recursive cached n|dry-run',
  'git:mv': 'f|force n|dry-run',
  'git:fetch': 'f|force depth= j|jobs=',
  'git:clone': 'b|branch= o|origin= c|config= depth= filter= reference= template= j|jobs=',
  'git:init': 'b|initial-branch= template= object-format=',
  'git:add': 'f|force A|all n|dry-run p|patch u|update',
  'git:worktree': 'f|force b= B= n|dry-run',
  'git:submodule': 'f|force all',
  'git:update-ref': 'd|delete m=',
  'git:config': 'global local system f|file= get get-all l|list unset unset-all',
  'git:grep': SEARCH,
  'git:log': 'p|u|patch n|max-count= S= G= L= grep= author= format= output=',
  'git:diff': 'stat name-only name-status quiet S= G= output=',
  'git:show git:blame git:shortlog git:rev-list git:diff-tree git:diff-index git:diff-files':
    'output=',
  'git:archive': 'o|output= format= prefix=',

  // Services
  'docker podman nerdctl': 'H|host= context= log-level= f|force a|all v|volumes filter= format=',
  'docker:exec': CONTAINER,
  'docker:run': CONTAINER,
  'docker-compose': 'f|file= p|project-name= profile= env-file= project-directory= v|volumes rmi=',
  'kubectl oc': `n|namespace= context= kubeconfig= cluster= f|filename= k|kustomize= l|selector=
    c|container= o|output= A|all-namespaces all force dry-run`,
  helm: 'n|namespace= kube-context= kubeconfig= f|values= set= dry-run',
  aws: 'profile= region= endpoint-url= output= query= exclude= include=',
  gcloud: 'project= account= configuration= zone= region= format= q|quiet',
  gh: `R|repo= X|method= t|title= b|body= F|body-file= f|raw-field= H|header= q|jq= d|desc= n|notes=
    y|yes S|search= label= base= head=`,
  systemctl: 'H|host= M|machine= s|signal= t|type= p|property= n|lines= o|output= root=',
  psql: 'c|command= d|dbname= h|host= p|port= U|username= f|file= v|set=',
  'mysql mariadb': 'e|execute= u|user= h|host= P|port= D|database=',
  'redis-cli valkey-cli': 'h= p= a= n= u= user= pass= pattern=',
  'mongo mongosh': 'eval= host= port= u|username= p|password=',
});

/** Programs whose long flags have one dash. */
export const LONG_ONLY = setOf(
  'find terraform tofu terragrunt go java sqlite3 duckdb openssl ffmpeg xcodebuild arch xcrun xxd',
);

export const SUBCOMMAND_ALIASES = new Map(
  ['npm', 'pnpm'].flatMap((program) =>
    Object.entries({
      ...{ i: 'install', pub: 'publish', t: 'test', 'run-script': 'run', x: 'exec' },
      ...{ rm: 'uninstall', un: 'uninstall', remove: 'uninstall' },
    }).map(([alias, name]): [string, string] => [`${program}:${alias}`, name]),
  ),
);
