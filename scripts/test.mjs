// Everything that must hold before a change lands. Ends with the line `N passed, N failed`.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { provisionEditor } from './editor/provision.mjs';
import { aptProgram, condaProgram } from './install.mjs';
import { testFilesLeftOut } from './testFiles.mjs';

const root = path.dirname(import.meta.dirname);
const reportFile = path.join(root, 'test-results', 'vitest.json');
const run = execa({ cwd: root, preferLocal: true, reject: false });
const problems = [];

/** Checks run side by side, so each one's output is held back and shown only if it fails. */
async function check(script) {
  const result = await run('npm', ['run', '--silent', script], { all: true });
  console.log(`${script}: ${result.failed ? `failed\n${result.all}` : 'ok'}`);
  if (result.failed) problems.push(`npm run ${script} failed`);
}

/** Only on Linux, since one run says it all. */
async function checkWorkflow() {
  if (process.platform !== 'linux') return;
  try {
    await execa(await condaProgram('actionlint', 'actionlint'), ['.github/workflows/ci.yml'], { cwd: root });
    console.log('actionlint: ok');
  } catch (error) {
    problems.push(error.message);
  }
}

async function prepareEditor() {
  await check('package');
  try {
    // vitest.config.mjs reads this.
    process.env.AGENT_EXEC_TEST_EDITOR_KIND = (await provisionEditor()).kind;
  } catch (error) {
    problems.push(`No editor to test in: ${error.message}`);
  }
}

async function prepareProcessTools() {
  if (process.platform === 'win32') return;
  for (const [program, from] of Object.entries({ ps: 'procps', lsof: 'lsof' })) {
    await aptProgram(program, [from]).catch((error) => problems.push(error.message));
  }
}

async function prepareSandbox() {
  if (process.platform !== 'linux') return;
  await aptProgram('bwrap', ['bubblewrap']).catch((error) => problems.push(`No sandbox to test: ${error.message}`));
}

async function runTests() {
  rmSync(reportFile, { force: true });
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${reportFile}`];
  const result = await run('vitest', ['run', '--allowOnly=false', ...reporters], { stdio: 'inherit' });
  const files = existsSync(reportFile) ? JSON.parse(readFileSync(reportFile, 'utf8')).testResults : [];
  const tests = files.flatMap((file) => file.assertionResults.map((test) => ({ ...test, file: file.name })));
  const passed = tests.filter((test) => test.status === 'passed');
  const failed = tests.filter((test) => test.status === 'failed');

  const notRun = tests.length - passed.length - failed.length;
  if (notRun > 0) problems.push(`Tests that were skipped: ${notRun}`);
  if (result.failed && failed.length === 0) problems.push('vitest failed outside any test');
  const editorTests = path.join(root, 'test', 'editor');
  if (![...passed, ...failed].some((test) => path.resolve(test.file).startsWith(editorTests))) {
    problems.push('No editor test ran');
  }
  return { passed: passed.length, failed: failed.length };
}

await Promise.all([check('lint'), check('typecheck').then(prepareEditor)]);
await checkWorkflow();
await prepareProcessTools();
await prepareSandbox();
const tests = await runTests();
const failed = tests.failed + problems.length;
for (const { need, files } of testFilesLeftOut()) console.log(`Left out, for want of ${need}: ${files.join(', ')}`);
for (const problem of problems) console.log(problem);
console.log(`${tests.passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
