import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

/** A folder with helpers for what tests do in one. */
export function folderAt(path) {
  fs.mkdirSync(path, { recursive: true });
  const at = (name) => join(path, name);
  const git = (...args) =>
    execFileSync('git', [...IDENTITY, ...args], {
      cwd: path,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  const folder = {
    path,
    at,
    git,
    child: (name) => folderAt(at(name)),
    has: (name) => fs.existsSync(at(name)),
    read: (name) => (folder.has(name) ? fs.readFileSync(at(name), 'utf8') : ''),
    list() {
      try {
        return fs.readdirSync(path, { recursive: true }).sort();
      } catch (error) {
        // A folder below it went meanwhile.
        if (error.code === 'ENOENT' && fs.existsSync(path)) return folder.list();
        throw error;
      }
    },
    lines: (name) => folder.read(name).split('\n').filter(Boolean),
    remove: (name = '.') => fs.rmSync(at(name), { recursive: true, force: true, maxRetries: 5 }),
    write(name, content = '') {
      fs.mkdirSync(dirname(at(name)), { recursive: true });
      fs.writeFileSync(at(name), content);
      return at(name);
    },
    /** Takes the hooks alone, the whole file, or its text. */
    writeHooks(file) {
      const json = Array.isArray(file) ? { hooks: file } : file;
      return folder.write(
        '.kiro/hooks.json',
        typeof json === 'string' ? json : JSON.stringify(json, null, 2),
      );
    },
    init() {
      git('init', '--quiet', '--initial-branch=main');
      return folder;
    },
    commit(message, name = 'file.txt', content = `${message}\n`) {
      folder.write(name, content);
      git('add', '--', name);
      git('commit', '--quiet', '--message', message);
      return git('rev-parse', 'HEAD');
    },
  };
  return folder;
}

export function temporaryFolder() {
  return folderAt(fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'agent-hooks-'))));
}
