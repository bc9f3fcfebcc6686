import * as vscode from 'vscode';
import type { RunSummary } from '../../model/runs/record';
import { resultOf, type RunResult } from '../../model/runs/row';

const [GOOD, BAD, IDLE] = ['testing.iconPassed', 'testing.iconFailed', 'testing.iconSkipped'];
export const WARNING = 'list.warningForeground';
export const NOTE = 'charts.blue';

const ICONS: Record<RunResult, [name: string, colour: string]> = {
  succeeded: ['pass', GOOD],
  passed: ['pass', GOOD],
  warned: ['warning', WARNING],
  blocked: ['shield', WARNING],
  asked: ['question', NOTE],
  rewrote: ['replace', NOTE],
  failed: ['error', BAD],
  interrupted: ['error', BAD],
  timedOut: ['watch', BAD],
  cancelled: ['circle-slash', IDLE],
  skipped: ['debug-step-over', IDLE],
};

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(
    name,
    colour === undefined ? undefined : new vscode.ThemeColor(colour),
  );
}

export function iconOf(result: RunResult): vscode.ThemeIcon {
  return icon(...ICONS[result]);
}

/** A run's outcome in a word and an icon. */
export function outcomeOf(run: RunSummary): { word: string; iconPath: vscode.ThemeIcon } {
  const result = resultOf(run);
  return { word: result === 'timedOut' ? 'timed out' : result, iconPath: iconOf(result) };
}
