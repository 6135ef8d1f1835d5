import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import { type Comparison, median, timed } from '../comparison';
import { withMcpServer } from '../mcp';
import { passTurn } from '../turns';

/** About what a model takes to read its prompt and write a call. */
const FIRST_CALL_AFTER_MS = 2000;
/** A model's turn between two calls is far longer. This only lets the shell list its state. */
const BETWEEN_CALLS_MS = 100;
const CONNECTIONS = 13;
const WARM_CALLS = 9;
const MIB = 2 ** 20;

/** The time of a connection's first command, and the median of its later ones. */
function firstAndWarm(): Promise<[first: number, warm: number]> {
  return withMcpServer(async (server) => {
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(new StdioClientTransport(server));
    const times: number[] = [];
    try {
      for (let call = 0; call <= WARM_CALLS; call++) {
        await sleep(call === 0 ? FIRST_CALL_AFTER_MS : BETWEEN_CALLS_MS);
        const echo = () => client.callTool({ name: 'exec', arguments: { command: 'echo hello' } });
        times.push(await timed(async () => assert.match(JSON.stringify(await echo()), /\[exit 0\]\\n\\nhello/)));
      }
    } finally {
      await client.close();
    }
    return [times[0], median(times.slice(1))];
  });
}

/** From the server's start to its exit, given one message of this size. */
function timeWithMessage(mib: number, expected: RegExp): Promise<number> {
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping', params: { pad: 'x'.repeat(mib * MIB) } })}\n`;
  return withMcpServer(({ command, args, ...options }) =>
    timed(async () => assert.match((await execa(command, args, { ...options, input, all: true })).all, expected)),
  );
}

export async function measure(): Promise<Comparison[]> {
  const connections: [number, number][] = [];
  for (let round = 0; round < CONNECTIONS; round++) {
    await passTurn();
    connections.push(await firstAndWarm());
  }
  const [first, warm] = [0, 1].map((column) => median(connections.map((times) => times[column])));
  const starts: [number, number][] = [];
  for (let round = 0; round < CONNECTIONS; round++) {
    await passTurn();
    starts.push([await timeWithMessage(0, /"result"/), await timeWithMessage(33, /is over/)]);
  }
  const [small, refused] = [0, 1].map((column) => median(starts.map((times) => times[column])));
  return [
    {
      work: { name: 'the first command over MCP, 2 s after connecting', value: first },
      reference: { name: 'a later one', value: warm },
      unit: 'ms',
      goal: '5 times or less',
      met: first <= warm * 5,
    },
    {
      work: { name: 'starting the server and refusing a 33 MiB message', value: refused },
      reference: { name: 'starting it and answering a ping', value: small },
      unit: 'ms',
      goal: 'twice or less',
      met: refused <= small * 2,
    },
  ];
}
