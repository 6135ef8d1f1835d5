import { chmodSync, cpSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = import.meta.dirname;
const dist = path.join(root, 'dist');

/** Each becomes `dist/<name>.js`. */
const entryPoints = {
  extension: 'src/extension.ts',
};

/** `import text from './file?raw'`, as vitest reads it. */
const rawText = {
  name: 'raw-text',
  setup(bundler) {
    bundler.onResolve({ filter: /\?raw$/ }, (request) => ({
      path: path.resolve(request.resolveDir, request.path.replace(/\?raw$/, '')),
      suffix: '?raw',
    }));
    bundler.onLoad({ filter: /./ }, (file) =>
      file.suffix === '?raw' ? { contents: readFileSync(file.path), loader: 'text' } : undefined,
    );
  },
};

/** node-pty finds its binaries and workers by relative paths, which bundling would break. */
const nodePtyBesideBundle = {
  name: 'node-pty-beside-bundle',
  setup(bundler) {
    bundler.onResolve({ filter: /^node-pty$/ }, () => ({ path: './node-pty/lib/index.js', external: true }));
  },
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

rmSync(dist, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints,
  outdir: dist,
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['vscode'],
  // ES modules among the dependencies may ask for their own URL, which CommonJS lacks.
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: `'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
  plugins: [rawText, nodePtyBesideBundle],
  logLevel: 'warning',
});
copyNodePty();
