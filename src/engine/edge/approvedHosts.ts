import { appendFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../common/errors';

const FILE_NAME = 'allowed-hosts';

/**
 * The hosts that the person approved for good: a text file with one on each line, in the workspace's state directory,
 * and another in the user's. No sandbox can reach either. They are read for each connection, so an edit holds at once.
 */
export class ApprovedHosts {
  private readonly files: Record<'workspace' | 'always', string>;

  constructor(stateDirectory: string) {
    this.files = {
      workspace: path.join(stateDirectory, FILE_NAME),
      always: path.join(path.dirname(stateDirectory), FILE_NAME),
    };
  }

  all(): string[] {
    return Object.values(this.files).flatMap((file) => {
      try {
        return readFileSync(file, 'utf8').split(/[\r\n]/);
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return [];
        throw error;
      }
    });
  }

  add(host: string, scope: 'workspace' | 'always'): void {
    // The person's last line may have no end.
    appendFileSync(this.files[scope], `\n${host}\n`, { mode: 0o600 });
  }
}
