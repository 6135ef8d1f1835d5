// A scratch profile keeps an editor away from the person's own settings and extensions.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export function writeFileAndParents(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

export function createProfile(settings) {
  // Short, since the editor puts sockets in it and their paths are limited to about 100 bytes.
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ae-')));
  const userData = join(root, 'data');
  const extensions = join(root, 'extensions');
  mkdirSync(extensions);
  // code-server is a remote window, which takes machine-scoped settings from the second file only.
  for (const scope of ['User', 'Machine']) {
    writeFileAndParents(join(userData, scope, 'settings.json'), JSON.stringify(settings, null, 2));
  }
  return {
    root,
    userData,
    extensions,
    args: ['--user-data-dir', userData, '--extensions-dir', extensions],
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 10 }),
  };
}

/** The environment, less what would tie a new editor to the one in whose terminal this runs. */
export function detachedEnvironment() {
  const inherited = /^(VSCODE_|ELECTRON_|CODE_SERVER_|AGENT_EXEC_STATE_ROOT$|(HASHED_)?PASSWORD$|PORT$)/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
}
