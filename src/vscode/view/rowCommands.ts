import * as vscode from 'vscode';
import type { Disposable } from '../../common/lifecycle';

/**
 * A command of its own for each job's row. The editor forgets a command's arguments whenever it redraws the row,
 * so a click at that moment would only get "Actual command not found".
 */
export class RowCommands implements Disposable {
  private readonly registered = new Map<number, Disposable>();

  of(job: number): vscode.Command {
    const command = `_agentExec.showOutput.${job}`;
    if (!this.registered.has(job)) {
      const show = (): Thenable<unknown> => vscode.commands.executeCommand('agentExec.showOutput', job);
      this.registered.set(job, vscode.commands.registerCommand(command, show));
    }
    return { title: 'Show Output', command };
  }

  keepOnly(isShown: (job: number) => boolean): void {
    for (const [job, registration] of this.registered) {
      if (isShown(job)) continue;
      registration.dispose();
      this.registered.delete(job);
    }
  }

  dispose(): void {
    this.keepOnly(() => false);
  }
}
