// The history in the editor. followPages brings it from the engine, historyText, historyRows and summaryRows word it, and
// it is shown here as the History view and in historyDocuments as a tab.
import * as vscode from 'vscode';
import type { HistoryPage } from '../../api/history';
import { type Disposable, DisposableStore } from '../../common/lifecycle';
import { openChangeRow, showChanges } from '../changedFiles/changeCommands';
import type { ChangeList } from '../changedFiles/changeList';
import type { Connection } from '../connection';
import { followPages, historyPages, NO_HISTORY } from '../followPages';
import type { JobList } from '../jobList';
import { wantsKeys } from '../jobText';
import { registerPersonCommand } from '../personCommands';
import type { Row } from '../view/row';
import { RowHandle } from '../view/rowHandle';
import { RowTree } from '../view/rowTree';
import { clearHistory } from './clearHistory';
import { askForSearch, describeFilter, type HistoryFilter, pickFilter } from './historyFilter';
import { betweenRow, EntryRows, OLDER_ROW } from './historyRows';
import { addressOfEntry, tooltipOfEntry } from './historyText';
import { LastLook } from './lastLook';
import { changesSince, summaryRows } from './summaryRows';

/** More than anyone scrolls through in a sidebar. A search and the tab reach the rest. */
const MAX_ROWS = 200;

/** The summary counts this many commands: days of an agent's work, and still quick to read. */
const MAX_NEW = 5000;

/** The workspace state's key for when the history was last cleared. Kept changes from before that get no row. */
const CLEARED_AT = 'historyClearedAt';

/** Every command, newest first. It asks the engine only while it is visible. */
export class HistoryView implements Disposable {
  private readonly store = new DisposableStore();
  private readonly tree: RowTree;
  private readonly lastLook: LastLook;
  private readonly entryRows: EntryRows;
  private filter: HistoryFilter = {};
  private page = NO_HISTORY;
  /** The page's rows, kept since the summary above them changes at other moments. */
  private rows: Row[] = [];
  /** The entries since the last look. */
  private news = NO_HISTORY;
  private following: AbortController | undefined;
  /** The jobs that the page is narrowed to, while only commands that changed files are shown. */
  private followedJobs: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly jobs: JobList,
    private readonly changes: ChangeList,
    private readonly state: vscode.Memento,
  ) {
    const { store } = this;
    this.entryRows = new EntryRows(changes);
    this.tree = store.add(
      new RowTree('history', {
        onClick: (row) => this.open(row),
        tooltipOf: ({ entry, change }) => entry && tooltipOfEntry(entry, change?.text),
        loadChildren: ({ change }) => changes.load(change ? [change] : []),
      }),
    );
    this.lastLook = store.add(new LastLook(this.tree.view, state, () => !this.isFiltered));
    store.add(this.tree.view.onDidChangeVisibility(() => this.follow()));
    store.add(this.lastLook.onDidChange(() => this.follow()));
    store.add(
      changes.onDidChange(() => (this.followedJobs === this.jobsToFollow()?.join() ? this.drawPage() : this.follow())),
    );
    const commands: Record<string, (argument: unknown) => unknown> = {
      'agentExec.searchHistory': (text) => this.search(text),
      'agentExec.filterHistory': async () => this.reveal(await pickFilter(await connection.engine(), this.filter)),
      'agentExec.showFailuresOnly': () => this.reveal({ ...this.filter, failuresOnly: true }),
      'agentExec.showAllCommands': () => this.reveal({}),
      'agentExec.markHistorySeen': (handle) => this.markSeen(handle),
      'agentExec.copyPastCommand': (handle) => this.copyCommand(handle),
      'agentExec.clearHistory': () => this.clear(),
    };
    for (const [id, run] of Object.entries(commands)) store.add(registerPersonCommand(id, run));
    this.follow();
  }

  dispose(): void {
    this.following?.abort();
    this.store.dispose();
  }

  private get isFiltered(): boolean {
    return describeFilter(this.filter) !== '';
  }

  private jobsToFollow(): number[] | undefined {
    return this.filter.changedOnly ? this.changes.all().flatMap(({ job }) => job ?? []) : undefined;
  }

  /** Those after the last look, and after the history was last cleared. */
  private newChanges(): ReturnType<typeof changesSince> {
    return changesSince(this.changes.all(), Math.max(this.lastLook.time, this.state.get(CLEARED_AT, 0)));
  }

  private follow(): void {
    const jobs = this.jobsToFollow();
    this.followedJobs = jobs?.join();
    this.following?.abort();
    this.news = NO_HISTORY;
    this.tree.release();
    if (!this.tree.view.visible) return;
    const { signal } = (this.following = new AbortController());
    const showAs = (part: 'page' | 'news') => (page: HistoryPage) => {
      this[part] = page;
      if (part === 'page') this.drawPage();
      else this.draw();
    };
    void followPages(this.connection, historyPages({ ...this.filter, jobs, limit: MAX_ROWS }), showAs('page'), signal);
    if (this.isFiltered) return;
    const news = { since: this.lastLook.time, limit: MAX_NEW, withQuestions: true };
    void followPages(this.connection, historyPages(news), showAs('news'), signal);
  }

  private drawPage(): void {
    if (!this.tree.view.visible) return;
    const { changes, filter } = this;
    const { entries, more, problem } = this.page;
    const now = Date.now();
    const from = more ? (entries.at(-1)?.startedAt ?? 0) : this.state.get(CLEARED_AT, 0);
    const showsBetween = describeFilter({ ...filter, changedOnly: false }) === '';
    const between = changes.all().filter(({ job, endedAt }) => showsBetween && job === undefined && endedAt > from);
    const timeOf = ({ entry, change }: Row): number => entry?.startedAt ?? change?.startedAt ?? 0;
    const rows = [
      ...this.entryRows.of(entries, now),
      ...between.slice(0, MAX_ROWS).map((one) => betweenRow(one, now, changes)),
    ];
    rows.sort((one, other) => timeOf(other) - timeOf(one));
    const none = this.isFiltered ? 'No command matches.' : 'No command has been run here yet.';
    this.tree.view.message = problem ?? (rows.length === 0 ? none : undefined);
    this.rows = more ? [...rows, OLDER_ROW] : rows;
    this.draw();
  }

  private draw(): void {
    if (!this.tree.view.visible) return;
    const { changes } = this;
    const changed = this.newChanges();
    if (this.news.entries.length > 0) changes.load(Object.values(changed).flat()).catch(() => undefined);
    const summary = summaryRows({ page: this.news, changed, since: this.lastLook.time }, Date.now(), changes);
    this.tree.show([...summary, ...this.rows]);
  }

  private setFilter(filter: HistoryFilter): void {
    this.filter = filter;
    this.tree.view.description = describeFilter(filter);
    void vscode.commands.executeCommand('setContext', 'agentExec.historyFiltered', this.isFiltered);
    this.follow();
  }

  private async reveal(filter: HistoryFilter | undefined): Promise<void> {
    if (!filter) return;
    this.setFilter(filter);
    await vscode.commands.executeCommand('agentExec.history.focus');
  }

  private async search(text: unknown): Promise<void> {
    if (typeof text === 'string') return this.reveal({ ...this.filter, search: text });
    await this.reveal(this.filter);
    await askForSearch(this.filter.search ?? '', (search) => this.setFilter({ ...this.filter, search }));
  }

  private async open({ id, entry, change, file }: Row): Promise<unknown> {
    const { executeCommand } = vscode.commands;
    if (id === 'byCommands' || id === 'betweenCommands') {
      const changed = this.newChanges()[id].flatMap((one) => this.changes.detailsOf(one.id) ?? []);
      return showChanges(changed, `Changed ${id === 'byCommands' ? 'by' : 'between'} commands since you last looked`);
    }
    if (change && !entry) return openChangeRow(await this.connection.engine(), change, file);
    // If the question is still open, this brings its notification back.
    if (entry?.outcome.kind === 'asked') void executeCommand('agentExec.showQuestions');
    if (id === OLDER_ROW.id) return executeCommand('agentExec.showHistory');
    if (entry?.job === undefined)
      return entry && vscode.window.showTextDocument(vscode.Uri.parse(addressOfEntry(entry)));
    const job = this.jobs.get(entry.job);
    return executeCommand(job && wantsKeys(job) ? 'agentExec.showTerminal' : 'agentExec.openTranscript', entry.job);
  }

  private markSeen(handle: unknown): void {
    this.lastLook.mark();
    // The summary's rows go, and a command's Undo would slide under a second click.
    if (handle instanceof RowHandle) handle.notePress('agentExec.markHistorySeen');
  }

  private async copyCommand(handle: unknown): Promise<void> {
    const id = handle instanceof RowHandle ? handle.row.entry?.id : undefined;
    if (id === undefined) return;
    // From the engine, since a row has only the start of a long command.
    const [entry] = (await (await this.connection.engine()).watchHistory({ id, limit: 1 })).entries;
    if (entry) await vscode.env.clipboard.writeText(entry.command);
  }

  private async clear(): Promise<void> {
    if (!(await clearHistory(await this.connection.engine()))) return;
    await this.state.update(CLEARED_AT, Date.now());
    this.follow();
  }
}
