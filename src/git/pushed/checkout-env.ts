// Search paths that would lead a gate from a private checkout back to the person's own sources.
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { namesIn, textOfFile } from '../../base/file-stats';
import { isInside, realPath } from '../../base/paths';

/** `ignored` are the work tree's ignored paths, among which its virtual environments are. */
export function envForCheckout(
  given: NodeJS.ProcessEnv,
  { root, copy, ignored }: { root: string; copy: string; ignored: string[] },
): NodeJS.ProcessEnv {
  const tops = [root, realPath(root)];
  const inCopy = (path: string): string | undefined => {
    const top = tops.find((folder) => isAbsolute(path) && isInside(folder, path));
    return top && join(copy, relative(top, path));
  };
  const env = { ...given };
  for (const [name, value] of Object.entries(given)) {
    if (!value || !/^(?:PATH|PYTHONPATH|NODE_PATH|PWD)$/i.test(name)) continue;
    // A program that only the work tree has is still found, after the checkout's.
    const keeps = name.toUpperCase() === 'PATH';
    const paths = value.split(delimiter).flatMap((path) => {
      const moved = inCopy(path);
      return moved === undefined ? path : keeps ? [moved, path] : moved;
    });
    env[name] = paths.join(delimiter);
  }

  const venvs = [given.VIRTUAL_ENV ?? [], ...ignored]
    .flat()
    .filter((folder) => existsSync(join(folder, 'pyvenv.cfg')));
  const sources = new Set(venvs.flatMap(editableSourcesOf).flatMap((path) => inCopy(path) ?? []));
  if (sources.size > 0) env.PYTHONPATH = [env.PYTHONPATH ?? [], ...sources].flat().join(delimiter);
  // `uv run` would install the checkout, which is about to be removed, in the person's environment.
  if (venvs.length > 0) env.UV_NO_SYNC ??= '1';
  return env;
}

/** The folders that `pip install -e` and its like have put on an environment's import path. */
function editableSourcesOf(venv: string): string[] {
  const versions = namesIn(join(venv, 'lib')).map((name) => join(venv, 'lib', name));
  const files = [join(venv, 'Lib'), ...versions]
    .map((folder) => join(folder, 'site-packages'))
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  return files.flatMap((file) => {
    if (file.endsWith('.pth')) return textOfFile(file)?.split(/\r?\n/) ?? [];
    if (!/^__editable__.*_finder\.py$/.test(basename(file))) return [];
    // setuptools maps each package's name to its folder.
    const mapping = /^MAPPING\b.*$/m.exec(textOfFile(file) ?? '')?.[0] ?? '';
    return Array.from(mapping.matchAll(/': '([^']+)'/g), ([, folder = '']) => dirname(folder));
  });
}
