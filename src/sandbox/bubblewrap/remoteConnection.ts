import { Duplex } from 'node:stream';
import type { Supervisor } from './supervisor';

/** A connection to a port of the sandbox's loopback, made by its supervisor. */
export async function connectThrough(supervisor: Supervisor, id: number, port: number): Promise<Duplex> {
  await supervisor.call('connect', { id, port });
  return new Duplex({
    read() {
      supervisor.call('receive', { id }).then(
        (bytes) => this.push(bytes ?? null),
        (error: Error) => this.destroy(error),
      );
    },
    write(bytes: Buffer, _encoding, done) {
      supervisor.call('send', { id }, bytes).then(() => done(), done);
    },
    final(done) {
      supervisor.call('finish', { id }).then(() => done(), done);
    },
    destroy(error, done) {
      const finish = (): void => done(error);
      supervisor.call('disconnect', { id }).then(finish, finish);
    },
  });
}
