import * as vscode from 'vscode';
import { plural } from '../../common/format';
import { wantsPassword } from '../jobText';
import type { ShownJobs } from './shownJobs';

/** The count of running jobs, hidden at none. It calls for the person even when notifications are off. */
export function registerStatusBar(jobs: ShownJobs): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('agentExec.running', vscode.StatusBarAlignment.Left);
  item.name = 'Agent Exec Jobs';
  item.command = 'agentExec.jobs.focus';
  const subscription = jobs.onDidChange(() => {
    const live = jobs.live();
    if (live.length === 0) return item.hide();
    const needy = live.filter((job) => wantsPassword(job.state) || job.endsUnattendedAt !== undefined).length;
    const count = plural(live.length, 'job');
    const need = needy > 0 ? `, ${plural(needy, 'needs', 'need')} you` : '';
    item.text = `$(terminal) ${count}${need}`;
    item.tooltip = `Agent Exec: ${count} running${need}`;
    item.accessibilityInformation = { label: item.tooltip, role: 'button' };
    item.backgroundColor = needy > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  });
  return vscode.Disposable.from(subscription, item);
}
