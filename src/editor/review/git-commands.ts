import * as vscode from 'vscode';
import type { EngineQuestions } from '../../host/roles';
import { oneLine } from '../../model/runs/row';
import type { RefMove } from '../../model/runs/turn';
import { plain } from '../plain';
import { addressOf, queryOf, type RunAddress } from './change-documents';
import { namesOfRefs } from './words';

const SCHEME = 'agent-hooks-refs';
const CONFIRMATION_MS = 5000;
const HEADING = `# Undo changes only files. These commands put back what the agent moved in git.
# Run them in this order, in a POSIX shell such as bash. They leave your files alone.`;

/** Shows and copies the commands that put back a turn's branches and stash. It never runs them. */
export class GitCommands implements vscode.TextDocumentContentProvider {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;

  constructor(
    private readonly host: EngineQuestions,
    { subscriptions }: vscode.ExtensionContext,
  ) {
    subscriptions.push(vscode.workspace.registerTextDocumentContentProvider(SCHEME, this));
  }

  async show(turn: RunAddress, andLater = false): Promise<void> {
    const query = queryOf(turn, andLater ? { andLater: 'true' } : {});
    const uri = vscode.Uri.from({ scheme: SCHEME, path: '/put-back.sh', query });
    // The turn may have gone on since it was last shown.
    this.changes.fire(uri);
    await vscode.window.showTextDocument(uri);
  }

  async copy(turn: RunAddress, andLater = false): Promise<void> {
    const moves = await this.movesOf(turn, andLater);
    await vscode.env.clipboard.writeText(moves.map(({ command }) => command).join('\n'));
    vscode.window.setStatusBarMessage('The git commands are copied', CONFIRMATION_MS);
  }

  /** After an undo, which may be taken to have put the branches back too. */
  async remind(turn: RunAddress, andLater = false): Promise<void> {
    const moves = await this.movesOf(turn, andLater);
    if (moves.length === 0) return;
    const message = `Undo changes only files. ${plain(turn.hook)} also moved ${namesOfRefs(moves)}.`;
    void vscode.window
      .showInformationMessage(message, 'Show Git Commands')
      .then((answer) => answer && this.show(turn, andLater));
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const moves = await this.movesOf(addressOf(uri), isWithLater(uri));
    const parts = moves.map((move) => `# ${oneLine(describe(move))}\n${move.command}`);
    return `${[HEADING, ...parts].join('\n\n')}\n`;
  }

  private async movesOf(
    { id, workspaceFolder }: RunAddress,
    andLater: boolean,
  ): Promise<RefMove[]> {
    const request = { calls: 0, files: 0, andLater };
    const page = await this.host.askConfigured('turnPage', workspaceFolder, id, request);
    if (!page) throw new Error('That turn is no longer kept.');
    return page.refs;
  }
}

/** Whether this is the address of the commands for a turn and the later ones. */
export function isWithLater(given: unknown): boolean {
  return given instanceof vscode.Uri && new URLSearchParams(given.query).has('andLater');
}

function describe({ name, from, to }: RefMove): string {
  if (name === 'stash')
    return `It ${from ? 'dropped an entry of' : 'added an entry to'} the stash.`;
  if (from === undefined) return `It created ${name}.`;
  if (to === undefined) return `It deleted ${name}.`;
  const short = (value: string): string => value.replace(/^([\da-f]{8})[\da-f]{32,}$/, '$1');
  return `It moved ${name} from ${short(from)} to ${short(to)}.`;
}
