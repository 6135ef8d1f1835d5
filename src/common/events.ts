import { type Disposable, DisposableStore, onAbort } from './lifecycle';

export type Event<T> = (listener: (value: T) => void) => Disposable;

export class Emitter<T = void> implements Disposable {
  // Replaced rather than changed, so that a listener may unsubscribe while it is being called.
  private listeners: readonly ((value: T) => void)[] = [];

  readonly event: Event<T> = (listener) => {
    this.listeners = [...this.listeners, listener];
    return { dispose: () => (this.listeners = this.listeners.filter((other) => other !== listener)) };
  };

  fire(value: T): void {
    for (const listener of this.listeners) listener(value);
  }

  dispose(): void {
    this.listeners = [];
  }
}

/** Resolves once `holds` is true, checked now and after each event, or once the signal fires. */
export async function when(holds: () => boolean, events: Event<unknown>[], signal?: AbortSignal): Promise<void> {
  if (holds()) return;
  const subscriptions = new DisposableStore();
  await new Promise<void>((resolve) => {
    for (const event of events) subscriptions.add(event(() => holds() && resolve()));
    subscriptions.add(onAbort(signal, resolve));
  });
  subscriptions.dispose();
}
