import type * as vscode from 'vscode';
import { type Disposable, DisposableStore } from '../common/lifecycle';
import type { Engine } from '../engine/engine';
import { Connection } from './connection';
import { registerAutoScroll } from './documents/autoScroll';
import { registerTranscriptDocuments } from './documents/transcriptDocuments';
import { registerJobCommands } from './jobCommands';
import { JobList } from './jobList';
import { registerRunCommand } from './runCommand';
import { registerTerminalLinks } from './terminals/links';
import { Terminals } from './terminals/terminals';
import { Callers } from './tools/callers';
import { registerTools } from './tools/registration';

export type EditorContext = Pick<vscode.ExtensionContext, 'workspaceState'>;

/** Puts an engine in front of the editor's agents and its person. */
export function startEditor(engine: Engine, context: EditorContext): Disposable {
  const store = new DisposableStore();
  const connection = store.add(new Connection(engine));
  const jobs = store.add(new JobList(connection));
  const terminals = store.add(new Terminals(engine, jobs));
  store.add(registerTerminalLinks(terminals));
  store.add(registerTranscriptDocuments(connection));
  store.add(registerAutoScroll());
  store.add(registerTools(connection, new Callers(context.workspaceState)));
  store.add(registerRunCommand(connection));
  store.add(registerJobCommands(connection, jobs, terminals));
  return store;
}
