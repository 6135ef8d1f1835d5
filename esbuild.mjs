import { chmodSync, cpSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { bundle } from './scripts/bundle.mjs';

const root = import.meta.dirname;
const dist = path.join(root, 'dist');

/** Each becomes `dist/<name>.js`. */
const entryPoints = {
  extension: 'src/extension.ts',
  cli: 'src/mcp/cli.ts',
  engine: 'src/host/main.ts',
  watchdog: 'src/host/watchdogMain.ts',
};

function copyNodePty() {
  const target = path.join(dist, 'node-pty');
  for (const part of ['lib', 'prebuilds', 'LICENSE']) {
    cpSync(path.join(root, 'node_modules/node-pty', part), path.join(target, part), {
      recursive: true,
      filter: (file) => !/\.(pdb|map|test\.js)$/.test(file),
    });
  }
  for (const file of readdirSync(target, { recursive: true })) {
    if (path.basename(file) === 'spawn-helper') chmodSync(path.join(target, file), 0o755);
  }
}

function copyGrammar() {
  for (const name of ['web-tree-sitter', 'tree-sitter-bash']) {
    cpSync(path.join(root, 'node_modules', name, `${name}.wasm`), path.join(dist, `${name}.wasm`));
    cpSync(path.join(root, 'node_modules', name, 'LICENSE'), path.join(dist, `${name}.LICENSE`));
  }
}

rmSync(dist, { recursive: true, force: true });
await bundle({ absWorkingDir: root, entryPoints, outdir: dist }, './node-pty/lib/index.js');
copyNodePty();
copyGrammar();
