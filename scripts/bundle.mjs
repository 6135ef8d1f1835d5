// How the sources are bundled, for the package, the benchmark and tests that need a process of their own.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build } from 'esbuild';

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

/** The text of a whole program, which expects node-pty's folder beside it as it is in dist/. */
export async function programText(file) {
  const { outputFiles } = await bundle({ entryPoints: [file], write: false }, './node-pty/lib/index.js');
  return outputFiles[0].text;
}

/** `import text from './main.ts?program'`. vitest.config.mjs has its counterpart. */
const inlinedProgram = {
  name: 'inlined-program',
  setup(bundler) {
    bundler.onResolve({ filter: /\?program$/ }, (request) => ({
      path: path.resolve(request.resolveDir, request.path.replace(/\?program$/, '')),
      suffix: '?program',
    }));
    bundler.onLoad({ filter: /./ }, async (file) =>
      file.suffix === '?program' ? { contents: await programText(file.path), loader: 'text' } : undefined,
    );
  },
};

/** jsonc-parser's formatter makes 9,000 strings as it loads, in programs that only parse too, unless it may be dropped. */
const unusedFormatter = {
  name: 'unused-formatter',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/string-intern$/ }, (request) => ({
      path: path.resolve(request.resolveDir, `${request.path}.js`),
      sideEffects: false,
    }));
  },
};

/** node-pty finds its binaries and workers by relative paths, which bundling would break. */
const externalNodePty = (location) => ({
  name: 'external-node-pty',
  setup(bundler) {
    bundler.onResolve({ filter: /^node-pty$/ }, () => ({ path: location, external: true }));
  },
});

/** `nodePty` is what the bundle will require in its place: by default, this checkout's copy. */
export function bundle(options, nodePty = createRequire(import.meta.url).resolve('node-pty')) {
  return build({
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    external: ['vscode'],
    // ES modules among the dependencies may ask for their own URL, which CommonJS lacks. Others look for `navigator`,
    // which Node 20 lacks too, and for which the editor logs an error.
    define: { 'import.meta.url': 'bundleUrl', navigator: 'undefined' },
    banner: { js: `'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
    plugins: [rawText, inlinedProgram, unusedFormatter, externalNodePty(nodePty)],
    logLevel: 'warning',
    ...options,
  });
}
