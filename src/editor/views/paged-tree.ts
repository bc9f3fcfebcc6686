import * as vscode from 'vscode';
import { icon } from './icons';

const PAGE = 100;

export interface Row extends Pick<vscode.TreeItem, keyof vscode.TreeItem> {
  children?: () => Row[] | Promise<Row[]>;
  /** What the row's commands work on, if its id does not say. */
  target?: unknown;
}

/** What VS Code holds for a row, and hands to the row's commands. */
interface Node {
  readonly id: string | undefined;
  row: Row;
  /** Once VS Code has asked for them. */
  children?: Node[];
}

/**
 * A tree that follows `rows`, and shows long lists a page at a time. VS Code forgets a list's rows while it
 * fetches them anew, and a click in that moment finds no row. So only what has changed is refreshed.
 */
export class PagedTree implements vscode.TreeDataProvider<Node> {
  private readonly changes = new vscode.EventEmitter<Node | undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view: vscode.TreeView<Node>;
  private roots: Node[] | undefined;
  private refreshes = 0;
  private followed = 0;
  private readonly shown = new Map<string, number>();
  private readonly command: vscode.Disposable;

  constructor(
    private readonly id: string,
    private readonly rows: () => Promise<Row[]>,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
    this.view.onDidChangeVisibility(this.refresh);
    this.command = vscode.commands.registerCommand(`${id}.showMore`, (list: string) => {
      this.shown.set(list, this.countOf(list) + PAGE);
      this.refresh();
    });
  }

  /** A hidden view catches up when it is next shown, and one that has no rows yet is about to ask. */
  readonly refresh = (): void => {
    if (!this.view.visible) return;
    const refresh = ++this.refreshes;
    void this.rows().then((rows) => {
      // Answers can overtake each other.
      if (!this.roots || refresh < this.followed) return;
      this.followed = refresh;
      this.follow(undefined, rows);
    });
  };

  /** Sets the text beside the view's title, and the text above its rows. */
  annotate(texts: Pick<vscode.TreeView<Node>, 'description' | 'message'>): void {
    if (texts.description !== this.view.description) this.view.description = texts.description;
    if (texts.message !== this.view.message) this.view.message = texts.message;
  }

  /** Calls `work` as the view comes into sight, and then at this interval until it goes. */
  whileVisible(intervalMs: number, work: () => void): vscode.Disposable {
    let timer: NodeJS.Timeout | undefined;
    const follow = (): void => {
      clearInterval(timer);
      if (!this.view.visible) return;
      timer = setInterval(work, intervalMs);
      work();
    };
    follow();
    const dispose = (): void => clearInterval(timer);
    return vscode.Disposable.from(this.view.onDidChangeVisibility(follow), { dispose });
  }

  page<Item>(list: string, items: Item[], rowOf: (item: Item) => Row): Row[] {
    const count = this.countOf(list);
    return [...items.slice(0, count).map(rowOf), ...this.more(list, items.length - count)];
  }

  /** How many items of a list are to be shown. */
  countOf(list: string): number {
    return this.shown.get(list) ?? PAGE;
  }

  /** The row that ends a list of which some items are left out. */
  more(list: string, left: number): Row[] {
    const command = { command: `${this.id}.showMore`, title: 'Show more', arguments: [list] };
    const label = `Show more (${left} left)`;
    return left > 0 ? [{ id: `more ${list}`, label, iconPath: icon('ellipsis'), command }] : [];
  }

  getTreeItem({ row }: Node): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(''), row);
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    const rows = parent ? ((await parent.row.children?.()) ?? []) : await this.rows();
    const nodes = rows.map((row) => ({ id: row.id, row }));
    if (parent) parent.children = nodes;
    else this.roots = nodes;
    return nodes;
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.command, this.changes).dispose();
  }

  private follow(parent: Node | undefined, rows: Row[]): void {
    const nodes = parent ? parent.children : this.roots;
    if (nodes?.length !== rows.length || nodes.some(({ id }, index) => id !== rows[index]?.id)) {
      this.changes.fire(parent);
      return;
    }
    for (const [index, node] of nodes.entries()) {
      const before = node.row;
      node.row = rows[index] ?? before;
      if (JSON.stringify(node.row) !== JSON.stringify(before)) this.changes.fire(node);
      else if (node.children) void this.followChildren(node);
    }
  }

  private async followChildren(node: Node): Promise<void> {
    const { row } = node;
    const rows = (await row.children?.()) ?? [];
    if (node.row === row) this.follow(node, rows);
  }
}
