// Apart from `npm test`, since npm fetches every build dependency to prepare a package from git.
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { copyProject, mcpScratch, runInstalled } from '../support/mcp';

test('installed from a git URL, npx agent-exec mcp runs a command', async () => {
  const scratch = mcpScratch();
  onTestFinished(scratch.remove);
  const cwd = scratch.folder('project');
  copyProject(cwd);
  const git = execa({ cwd, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init`;
  await git`git add .`;
  await git`git -c user.name=Test -c user.email=test@example.invalid commit -m All`;
  expect(await runInstalled(scratch, [`git+${pathToFileURL(cwd)}`], 'echo $((6 * 7))')).toBe('[exit 0]\n\n42');
});
