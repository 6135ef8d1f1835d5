import * as vscode from 'vscode';
import type { EngineConnection } from '../../api/client';
import { plural } from '../../common/format';
import { isSandboxKind, sandboxOf } from '../../common/sandboxKinds';
import type { JobList } from '../jobList';
import type { Refusals } from '../refusals';
import { onDidChangeConfiguration, readConfiguration } from '../settings';

/** The kind of sandbox that the next command gets, or why it gets none. Hidden at none. A click opens its settings. */
export function registerSandboxStatus(engine: EngineConnection, jobs: JobList, refusals: Refusals): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('agentExec.sandbox', vscode.StatusBarAlignment.Left);
  item.name = 'Agent Exec Sandbox';
  item.command = { title: 'Sandbox Settings', command: 'agentExec.openSettings', arguments: ['sandbox'] };
  let problem: string | undefined;

  /** `refused` is why the last command got no sandbox. Some causes show only when one is started. */
  const update = (refused?: string): void => {
    const configuration = readConfiguration();
    const { kind, network, image, allowedHosts } = configuration.settings.sandbox;
    const sandbox = sandboxOf({ kind });
    problem = sandbox.confines ? (engine.sandboxSettingsProblem(configuration) ?? refused) : undefined;
    if (!sandbox.confines) return item.hide();
    const name = isSandboxKind(kind) ? kind : 'sandbox';
    const exceptions = allowedHosts.length > 0 ? ` but for ${plural(allowedHosts.length, 'allowed host')}` : '';
    item.text = problem === undefined ? `$(shield) ${name}` : `$(warning) ${name}: commands are refused`;
    item.tooltip =
      problem === undefined
        ? `Agent Exec: commands run ${sandbox.place(image)}, with the network ${network ? 'on' : `off${exceptions}`}`
        : `Agent Exec: no command can run. ${problem}`;
    item.accessibilityInformation = { label: item.tooltip, role: 'button' };
    item.backgroundColor = problem === undefined ? undefined : new vscode.ThemeColor('statusBarItem.warningBackground');
    item.show();
  };
  update();
  return vscode.Disposable.from(
    item,
    onDidChangeConfiguration(() => update()),
    // An MCP client may have a sandbox of its own, by its flags.
    refusals.onRefusal(({ bySandbox, overMcp, message }) => bySandbox && update(overMcp ? undefined : message)),
    jobs.onDidChange(({ added }) => problem !== undefined && added.some((job) => !job.restored) && update()),
  );
}
