import { afterAll, beforeAll, describe, test } from 'vitest';
import { loadCases, runCase } from '../support/cases';
import { buildCli, connectMcp, mcpScratch } from '../support/mcp';

const scratch = mcpScratch();
let cli: string;
beforeAll(async () => void (cli = await buildCli(scratch.folder('project'))));
afterAll(scratch.remove);

describe.concurrent.each(['exec', 'jobs'])("%s.json through the SDK's client", (file) => {
  test.for(loadCases(file))('$name', async (testCase, { onTestFinished }) => {
    const args = [cli, 'mcp', '--workspace', scratch.folder('workspace'), '--linger-seconds', '0'];
    const connection = await connectMcp({ command: process.execPath, args, env: scratch.env });
    onTestFinished(connection.close);
    await runCase(testCase, connection);
  });
});
