// Shows rows (row.ts) as one of the editor's views, and tells the editor of only those that differ.
import * as vscode from 'vscode';
import { type Disposable, DisposableStore, timer } from '../../common/lifecycle';
import { asPerson } from '../personCommands';
import { inSamePlaces, type Row, type RowId, withDescendants } from './row';
import { RowHandle } from './rowHandle';

/** Longer than a double click, or an impatient second one. */
const HOLD_MS = 2000;

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

export interface RowTreeOptions {
  onClick(row: Row): unknown;
  /** Markdown. */
  tooltipOf(row: Row): Promise<string | undefined> | string | undefined;
  /** The view shows its progress until this resolves. */
  loaded?(): Promise<void>;
  /** A row is being opened. Its children are read once this resolves. */
  loadChildren(row: Row): Promise<void>;
}

export class RowTree implements vscode.TreeDataProvider<RowHandle>, Disposable {
  private readonly store = new DisposableStore();
  private readonly changes = this.store.add(new vscode.EventEmitter<RowHandle[] | undefined>());
  private readonly handles = new Map<RowId, RowHandle>();
  /** The editor forgets a command's arguments whenever it redraws a row, so each row has a command of its own. */
  private readonly clicks = new Map<RowId, Disposable>();
  private latest: Row[] = [];
  private drawn: Row[] = [];
  private hold: Disposable | undefined;
  /** The presses made during this hold, as a command and a row's id. */
  private readonly pressed = new Set<string>();

  readonly view: vscode.TreeView<RowHandle>;
  readonly onDidChangeTreeData = this.changes.event;

  constructor(
    private readonly name: string,
    private readonly options: RowTreeOptions,
  ) {
    this.view = this.store.add(vscode.window.createTreeView(`agentExec.${name}`, { treeDataProvider: this }));
  }

  show(roots: Row[]): void {
    this.latest = roots;
    const current = (): Map<RowId, Row> => new Map(roots.flatMap(withDescendants).map((row) => [row.id, row]));
    this.draw(this.hold ? inSamePlaces(this.drawn, current()) : roots);
  }

  /** Lets the rows move again at once. */
  release(): void {
    this.hold?.dispose();
    this.hold = undefined;
    this.pressed.clear();
    this.draw(this.latest);
  }

  async getChildren(parent?: RowHandle): Promise<RowHandle[]> {
    await (parent ? this.options.loadChildren(parent.row) : this.options.loaded?.());
    return (parent ? (parent.row.children ?? []) : this.drawn).flatMap(({ id }) => this.handles.get(id) ?? []);
  }

  getTreeItem(handle: RowHandle): vscode.TreeItem {
    const { id, label, description, icon, traits, spoken, children, tooltip } = handle.row;
    const onlyFolds = /\b(group|list)\b/.test(traits);
    return {
      id: String(id),
      label,
      description,
      iconPath: new vscode.ThemeIcon(icon[0], icon[1] === undefined ? undefined : new vscode.ThemeColor(icon[1])),
      contextValue: traits,
      accessibilityInformation: { label: spoken },
      collapsibleState: !children ? None : /\bgroup\b/.test(traits) ? Expanded : Collapsed,
      tooltip: tooltip ?? (onlyFolds ? spoken : undefined),
      command: onlyFolds ? undefined : this.clickOn(handle),
    };
  }

  async resolveTreeItem(item: vscode.TreeItem, { row }: RowHandle): Promise<vscode.TreeItem> {
    const markdown = item.tooltip === undefined ? await this.options.tooltipOf(row) : undefined;
    return markdown === undefined ? item : { ...item, tooltip: new vscode.MarkdownString(markdown) };
  }

  dispose(): void {
    this.hold?.dispose();
    for (const click of this.clicks.values()) click.dispose();
    this.store.dispose();
  }

  /** For a moment no row comes, goes or moves, so that a second click meets the same row. True if this is one. */
  private notePress(command: string, id: RowId): boolean {
    const isRepeat = this.pressed.has(`${command} ${id}`);
    this.pressed.add(`${command} ${id}`);
    this.hold?.dispose();
    this.hold = timer(HOLD_MS, () => this.release());
    return isRepeat;
  }

  private clickOn(handle: RowHandle): vscode.Command {
    const { id } = handle.row;
    const command = `_agentExec.${this.name}.click.${id}`;
    if (!this.clicks.has(id) && this.handles.has(id)) {
      const click = (): Promise<unknown> => {
        this.notePress(command, id);
        return asPerson(async () => this.options.onClick(handle.row));
      };
      this.clicks.set(id, vscode.commands.registerCommand(command, click));
    }
    return { title: 'Show', command };
  }

  private draw(roots: Row[]): void {
    const haveRootsMoved = idsOf(roots).join() !== idsOf(this.drawn).join();
    this.drawn = roots;
    const rows = roots.flatMap(withDescendants);
    const changed: RowHandle[] = [];
    for (const row of rows) {
      const handle = this.handles.get(row.id) ?? new RowHandle(row, (command) => this.notePress(command, row.id));
      if (!haveRootsMoved && handle.row !== row && looksOf(handle.row) !== looksOf(row)) changed.push(handle);
      handle.row = row;
      this.handles.set(row.id, handle);
    }
    const kept = new Set(idsOf(rows));
    for (const id of [...this.handles.keys()].filter((one) => !kept.has(one))) {
      this.handles.delete(id);
      this.clicks.get(id)?.dispose();
      this.clicks.delete(id);
    }
    if (haveRootsMoved) this.changes.fire(undefined);
    else if (changed.length > 0) this.changes.fire(changed);
  }
}

function idsOf(rows: Row[] = []): RowId[] {
  return rows.map(({ id }) => id);
}

/** All that the editor is given of a row, with the words on its changes, which its tooltip has. */
function looksOf({ label, description, spoken, icon, traits, tooltip, change, children }: Row): string {
  return [label, description, spoken, icon, traits, tooltip, change?.text, children && ['>', idsOf(children)]].join(
    '\0',
  );
}
