// GitHub Actions takes a line that starts with `::` for a command, on stdout and on stderr.
import { printable } from '../../model/runs/log';
import type { RunRecord } from '../../model/runs/record';
import { remarksOf } from './remarks';

const COMMANDS = { error: 'error', warning: 'warning', information: 'notice' };

export function asAnnotations(records: RunRecord[], top: string): string {
  return records
    .flatMap((record) => remarksOf(record, top))
    .map(({ hook, severity, message, place }) => {
      const given = {
        ...(place && { file: place.file, line: place.line, col: place.column }),
        title: hook,
      };
      const properties = Object.entries(given).map(
        ([name, value]) =>
          `${name}=${printable(String(value)).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
      );
      return `::${COMMANDS[severity]} ${properties.join()}::${printable(message.replace(/[%\r\n]/g, encodeURIComponent))}\n`;
    })
    .join('');
}

/** For a gate's own words, which a pull request can steer. `##[` is the older form of a command. */
export function withoutCommands(text: string): string {
  return text.replace(/^(?=[\s\u0085]*::)/gm, '| ').replaceAll('##[', '## [');
}
