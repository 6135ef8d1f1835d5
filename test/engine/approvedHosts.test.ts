import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { patternsCovering } from '../../src/common/hosts';
import { ApprovedHosts } from '../../src/engine/edge/approvedHosts';
import { scratchFolders } from '../support/engine';

test.for(['\n', '\r\n', '\r'])('a list that was edited with the line end %j, a BOM and padding holds', (end) => {
  const { workspace } = scratchFolders();
  writeFileSync(path.join(workspace, 'allowed-hosts'), `\ufeffa.example.com${end}${end}  b.example.com:443 `);
  const approved = new ApprovedHosts(workspace);
  approved.add('c.example.com:443', 'workspace');
  const isCovered = (name) => patternsCovering(approved.all(), { host: `${name}.example.com`, port: 443 }).length > 0;
  expect(['a', 'b', 'c', 'd'].filter(isCovered)).toEqual(['a', 'b', 'c']);
});
