// @module-tag posix
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { matchCommands, matchPaths } from '../../src/shell/filters';
import { readCall } from '../../src/shell/read-call';
import { scratch } from '../support/scratch';

const read = (command, cwd = '/p') => readCall({ tool_name: 'Bash', tool_input: { command }, cwd });

test.each([
  ['git push --force', 'git push -f', 'yes'],
  ['git push --force', 'git -C app -c a=b push origin main --force', 'yes'],
  ['git push --force', 'git push -uf origin main', 'yes'],
  ['git push --force', 'git push origin +main', 'yes'],
  ['git push -f', 'git push --forc', 'yes'],
  ['git push --force', 'git push --force-with-lease', 'no'],
  ['git push --force', 'git push origin feature/$NAME', 'no'],
  ['git push --force', 'git commit -m push --force', 'no'],
  ['git push --force', 'git push $FLAGS', 'maybe'],
  ['git branch -D', 'git branch --delete --force old', 'yes'],
  ['rm -rf', 'rm a --force -R', 'yes'],
  ['rm -rf', 'rm -f -- -r', 'no'],
  ['rm -rf src', 'rm -fr a ./src/', 'yes'],
  ['npm publish', 'npm --registry https://example.com --strange x pub', 'yes'],
  ['npm publish', 'npm run publish', 'no'],
  ['npm publish', 'npm view $NAME', 'no'],
  ['npm publish', 'npm $VERB', 'maybe'],
  ['npm publish', '$NPM publish', 'maybe'],
  ['npm run deploy:*', 'npm run-script deploy:prod', 'yes'],
  ['terraform apply -auto-approve', 'terraform -chdir=infra apply --auto-approve', 'yes'],
  ['kubectl delete --namespace prod', 'kubectl -n prod delete pod a', 'yes'],
  ['kubectl delete --namespace prod', 'kubectl delete pod a --namespace=dev', 'no'],
  ['sudo', 'ls && sudo ls', 'yes'],
  ['git push *--force*', 'git push origin --force-with-lease', 'yes'],
  ['*prod*', 'ls && kubectl get pods -n prod', 'yes'],
  ['*prod*', 'kubectl get pods -n dev', 'no'],
  ['pip install', 'pip3.11 install a', 'yes'],
  ['git push --force', 'git push -u origin "$(git branch --show-current)"', 'no'],
])('%s on %s: %s', (pattern, line, match) => {
  expect(matchCommands([pattern], read(line))).toBe(match);
});

test.each([
  ['cd app && npm test -- --watch', 'yes'],
  ['npm test; git status', 'yes'],
  ['npm test; rm a', 'no'],
  ['npm test $(rm a)', 'no'],
  ['sudo npm test', 'no'],
  ['cd /elsewhere && npm test', 'no'],
  ['./npm test', 'no'],
  ['NODE_OPTIONS=x npm test', 'no'],
  ['git -c core.fsmonitor=x status', 'no'],
  ['npm --x exec test', 'no'],
  ['npm test $X', 'maybe'],
  ['', 'no'],
])('every command of %j is allowed: %s', (line, match) => {
  expect(matchCommands(['npm test', 'git status'], read(line), 'every')).toBe(match);
});

test.each([
  ['db/schema/**', 'echo x >> db/schema/a.sql', 'yes'],
  ['db/schema/**', 'cd db/schema && touch b.sql', 'yes'],
  ['db/schema/**', 'cp a db/schema', 'yes'],
  ['db/schema/**', 'rm -r db', 'yes'],
  ['db/schema/**', `python3 -c "p = 'db/schema/a.sql'; open(p, 'w')"`, 'yes'],
  ['db/schema/**', `python3 -c "p = Path('db/schema/a.sql'); p.write_text('')"`, 'yes'],
  ['db/schema/**', `python3 -c "p = 'db/schema/a.sql'; print(open(p).read())"`, 'no'],
  ['db/schema/**', 'sqlfluff fix db/schema/a.sql', 'yes'],
  ['db/schema/**', 'sqlfluff lint db/schema/a.sql', 'no'],
  ['db/schema/**', 'dumper --output=db/schema/a.sql', 'yes'],
  ['db/schema/**', 'sed -i s/a/b/ db/*/*.sql', 'yes'],
  ['db/schema/**', 'echo x > link/a.sql', 'yes'],
  ['*.sql', 'mv db elsewhere', 'yes'],
  ['db/schema/**', 'cat db/schema/a.sql > copy', 'no'],
  ['db/schema/**', 'mkdir db; rm -r docs', 'no'],
  ['db/schema/**', 'echo x > logs/$NAME', 'no'],
  ['db/schema/**', 'echo x > db/$NAME', 'maybe'],
  ['*.sql', 'echo x > "$DIR/a.txt"', 'no'],
  ['*.sql', 'echo x > "$FILE"', 'maybe'],
])('writes %s on %s: %s', (glob, line, match) => {
  const { work } = scratch();
  work.write('db/schema/a.sql');
  symlinkSync(work.at('db/schema'), work.at('link'));
  const reading = read(line, work.path);
  expect(matchPaths([glob], work.path, reading.writes, reading)).toBe(match);
});

test.each([
  ['grep -r x config', 'yes'],
  ['grep -r x .', 'no'],
  ['ls config/private', 'no'],
])('reads on %s: %s', (line, match) => {
  const reading = read(line);
  expect(matchPaths(['config/private/**'], '/p', reading.reads, reading)).toBe(match);
});

test('a glob may name a file from the root, or a neighbour with ..', () => {
  const matching = (glob, file) => {
    const reading = readCall({
      tool_name: 'Edit',
      tool_input: { file_path: file },
      cwd: '/no/app',
    });
    return matchPaths([glob], '/no/app', reading.writes, reading);
  };
  expect([
    matching('/no/app/prod/**', 'prod/a'),
    matching('/no/app/prod/**', 'dev/a'),
    matching('../other/**', '/no/other/a'),
    matching('no', 'dev/a'),
  ]).toEqual(['yes', 'no', 'yes', 'no']);
});
