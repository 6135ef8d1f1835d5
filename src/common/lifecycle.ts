export interface Disposable {
  dispose(): void;
}

/** Disposes what it holds in reverse order, and at once whatever is added after that. */
export class DisposableStore implements Disposable {
  private items: Disposable[] | undefined = [];

  add<T extends Disposable>(item: T): T {
    if (this.items) this.items.push(item);
    else item.dispose();
    return item;
  }

  dispose(): void {
    const items = this.items ?? [];
    this.items = undefined;
    for (const item of items.reverse()) item.dispose();
  }
}

export function timer(delayMs: number, callback: () => void): Disposable {
  const handle = setTimeout(callback, delayMs);
  return { dispose: () => clearTimeout(handle) };
}

/** Calls back at once if the signal has already fired. */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): Disposable {
  if (signal?.aborted) callback();
  else signal?.addEventListener('abort', callback, { once: true });
  return { dispose: () => signal?.removeEventListener('abort', callback) };
}
