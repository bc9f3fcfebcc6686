// SARIF 2.1.0, with a rule for each gate.
import { version } from '../../../package.json';
import { isInside, relativePosix } from '../../base/paths';
import type { RunRecord } from '../../model/runs/record';
import { remarksOf, type Remark } from './remarks';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';
const LEVELS = { error: 'error', warning: 'warning', information: 'note' };

export function asSarif(records: RunRecord[], top: string): string {
  const rules = [...new Set(records.map(({ hook }) => hook))].map((id) => ({ id }));
  const failed = records.filter(
    ({ status, code }) => status !== 'succeeded' && code !== 'NO_FILES',
  );
  const run = {
    tool: { driver: { name: 'Agent Hooks', version, rules } },
    invocations: [
      {
        executionSuccessful: failed.length === 0,
        toolExecutionNotifications: failed.map(({ hook, reason = '' }) => ({
          level: 'error',
          message: { text: plain(`The hook "${hook}" gave no answer. ${reason}`) },
        })),
      },
    ],
    results: records
      .filter((record) => !failed.includes(record) || record.findings)
      .flatMap((record) => {
        // GitHub takes no result without a place, so a block that names none is put on its hook file.
        const file = isInside(top, record.hookFile) ? relativePosix(top, record.hookFile) : '.';
        return remarksOf(record, top).map((remark) =>
          resultOf(remark, remark.place ?? { file, line: 1, column: 1 }),
        );
      }),
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, undefined, 2)}\n`;
}

function resultOf(
  { hook, severity, message }: Remark,
  { file, line, column }: NonNullable<Remark['place']>,
): object {
  const uri = file.toWellFormed().split('/').map(encodeURIComponent).join('/');
  return {
    ruleId: hook,
    level: LEVELS[severity],
    message: { text: plain(message) },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri },
          region: { startLine: line, startColumn: column },
        },
      },
    ],
  };
}

/** In a message, `[words](address)` is a link and `{0}` stands for an argument. */
function plain(text: string): string {
  return text.replace(/\[([^[\]]*)\]\(/g, '\\[$1\\](').replace(/\{\d+\}/g, '{$&}');
}
