import type { Disposable } from '../common/lifecycle';
import type { Engine } from '../engine/engine';
import { onDidChangeConfiguration, readConfiguration } from './settings';

/** Hands out the engine only once it has the current settings and folders. */
export class Connection implements Disposable {
  private configured: Promise<void> | undefined;
  private readonly subscription = onDidChangeConfiguration(() => void this.configure());

  constructor(private readonly unconfigured: Engine) {}

  async engine(): Promise<Engine> {
    await (this.configured ?? this.configure());
    return this.unconfigured;
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private configure(): Promise<void> {
    const send = (): Promise<void> => this.unconfigured.configure(readConfiguration());
    const attempt = (this.configured ?? Promise.resolve()).then(send, send);
    this.configured = attempt;
    // The next call tries again, and has someone to tell if it fails too.
    attempt.catch(() => {
      if (this.configured === attempt) this.configured = undefined;
    });
    return attempt;
  }
}
