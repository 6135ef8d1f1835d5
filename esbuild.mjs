import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bundle } from './scripts/bundle.mjs';
import { listingOf, noticesOf } from './scripts/packageTexts.mjs';

const root = import.meta.dirname;
const dist = path.join(root, 'dist');

/** Each becomes `dist/<name>.js`. */
const entryPoints = {
  extension: 'src/extension.ts',
  cli: 'src/cli.ts',
  engine: 'src/daemon/server/main.ts',
  watchdog: 'src/daemon/watchdog/main.ts',
};

function copyNodePty() {
  const target = path.join(dist, 'node-pty');
  for (const part of ['lib', 'prebuilds']) {
    cpSync(path.join(root, 'node_modules/node-pty', part), path.join(target, part), {
      recursive: true,
      filter: (file) => !/\.(pdb|map|test\.js)$/.test(file),
    });
  }
  for (const file of readdirSync(target, { recursive: true })) {
    if (path.basename(file) === 'spawn-helper') chmodSync(path.join(target, file), 0o755);
  }
}

const grammarPackages = ['web-tree-sitter', 'tree-sitter-bash'];

function copyGrammar() {
  for (const name of grammarPackages) {
    cpSync(path.join(root, 'node_modules', name, `${name}.wasm`), path.join(dist, `${name}.wasm`));
  }
}

function writeTexts(bundledFiles) {
  const copied = ['node-pty', ...grammarPackages].map((name) => `node_modules/${name}`);
  writeFileSync(path.join(dist, 'THIRD-PARTY-NOTICES.txt'), noticesOf(root, [...bundledFiles, ...copied]));
  const read = (file) => readFileSync(path.join(root, file), 'utf8');
  writeFileSync(path.join(dist, 'listing.md'), listingOf(read('README.md'), JSON.parse(read('package.json'))));
}

rmSync(dist, { recursive: true, force: true });
const { metafile } = await bundle(
  { absWorkingDir: root, entryPoints, outdir: dist, metafile: true },
  './node-pty/lib/index.js',
);
copyNodePty();
copyGrammar();
writeTexts(Object.keys(metafile.inputs));
