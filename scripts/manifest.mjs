// Writes the tools of src/tools into package.json.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.dirname(import.meta.dirname);
const { outputFiles } = await build({
  entryPoints: [path.join(root, 'src/tools/manifest.ts')],
  bundle: true,
  platform: 'node',
  format: 'esm',
  write: false,
});
const source = Buffer.from(outputFiles[0].contents).toString('base64');
const { languageModelTools } = await import(`data:text/javascript;base64,${source}`);

const file = path.join(root, 'package.json');
const manifest = JSON.parse(readFileSync(file, 'utf8'));
manifest.contributes = { ...manifest.contributes, languageModelTools };
writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
