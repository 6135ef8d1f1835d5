// The tools over MCP. commandLine.ts reads the flags, stdio.ts holds the connection, and each call here is parsed by
// its tool, sent to the engine as this connection's caller, and answered as text.
// The SDK's higher-level server would check arguments itself, strictly and in its own words.
import { homedir } from 'node:os';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  type CallToolRequest,
  CallToolRequestSchema,
  CallToolResultSchema,
  ListToolsRequestSchema,
  type Tool as McpTool,
} from '@modelcontextprotocol/sdk/types.js';
import { displayName, name, version } from '../../package.json';
import { messageOf, Refusal } from '../common/errors';
import { onAbort } from '../common/lifecycle';
import type { Configuration } from '../api/configuration';
import { CLIENT_GONE, type Engine } from '../api/engine';
import type { AgentLimits } from '../api/requests';
import { execTool, tools, toolsFor } from '../tools';
import { show } from '../tools/arguments';
import { type Agent, agentOfClient } from '../tools/agents/agents';
import { noteRefusal } from '../tools/noteRefusal';
import type { Tool } from '../tools/tool';
import { ConnectionCaller } from './caller';
import { editorHasTools } from './editorTools';
import { offerElicitation } from './elicitation';
import { reportProgress } from './progress';
import { ServerWaker } from './waking';

/** How clients word a cancellation that nobody asked for: "Request timed out", "aborted due to timeout". */
const TIME_OUT = /timed?[ _-]?out|deadline/i;

/** A client's clock starts before its call arrives here. */
const CLOCK_SLACK = 0.98;

export interface ServerOptions {
  configuration: Configuration;
  /** From the flags, in place of those in the table of agents. */
  agentLimits?: AgentLimits;
  /** Which shell and system commands get, as of now. */
  shellInfo: () => string;
  engine: Engine;
  /** Fires before the connection closes. */
  closing: AbortSignal;
}

/** The tools for one connection, which is one caller. */
export function createServer({ configuration, agentLimits, shellInfo, engine, closing }: ServerOptions): Server {
  const server = new Server(
    { name, title: displayName, version },
    { capabilities: { tools: {} }, instructions: instructions(configuration.folders, shellInfo()) },
  );
  // The client gives its name as it initializes.
  let known: ConnectionCaller | undefined;
  const caller = (): ConnectionCaller =>
    (known ??= new ConnectionCaller(engine, server.getClientVersion(), configuration));
  const agent = (): Agent | undefined => agentOfClient(server.getClientVersion()?.name ?? '');
  const limitsNow = (): AgentLimits => ({ ...agent()?.limits, ...agentLimits });
  const { environment } = configuration;
  const waker = new ServerWaker(engine, closing);
  const takeQuestions = offerElicitation(server, engine, closing);
  server.oninitialized = () => {
    caller().prepare();
    rehearse();
  };

  async function call(params: CallToolRequest['params'], signal: AbortSignal, start: number): Promise<string> {
    const tool = findTool(params.name);
    const from = { caller: await caller().get(), agentLimits: { ...limitsNow(), spentMs: performance.now() - start } };
    const input = params.arguments;
    const request = noteRefusal({ engine, ...from, tool, input }, () => tool.parse(input));
    signal.throwIfAborted();
    takeQuestions();
    const result = await tool.run(request, { engine, ...from, signal });
    waker.see(result, () => agent()?.conversationOf?.(params._meta ?? {}, { home: homedir(), environment }));
    return result;
  }

  server.setRequestHandler(ListToolsRequestSchema, async () => {
    const isInEditor = agent()?.isInEditor?.(environment);
    return { tools: isInEditor && (await editorHasTools(engine)) ? [] : toolsFor(shellInfo()).map(describe) };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const cancellation = new AbortController();
    const start = performance.now();
    // The SDK also aborts every call when the connection closes, which must leave commands running.
    const forwarding = onAbort(signal, () => {
      if (closing.aborted) return;
      cancellation.abort(isTimeOut(signal.reason, performance.now() - start, limitsNow()) ? CLIENT_GONE : undefined);
    });
    const token = params._meta?.progressToken;
    const progress = token === undefined ? undefined : reportProgress(token, sendNotification);
    try {
      return { content: [{ type: 'text', text: await call(params, cancellation.signal, start) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
    } finally {
      forwarding.dispose();
      progress?.dispose();
    }
  });
  return server;
}

/** Zod compiles a schema at its first use, which would add a quarter to the time of the first command. */
function rehearse(): void {
  const params = { name: execTool.name, arguments: { command: 'true' } };
  CallToolRequestSchema.parse({ method: 'tools/call', params });
  execTool.parse(params.arguments);
  CallToolResultSchema.parse({ content: [{ type: 'text', text: '' }] });
}

/** Codex words a time-out as it does a person's Esc, so there only the time tells them apart. */
function isTimeOut(reason: unknown, elapsedMs: number, { callSeconds = Infinity }: AgentLimits): boolean {
  return (typeof reason === 'string' && TIME_OUT.test(reason)) || elapsedMs >= callSeconds * 1000 * CLOCK_SLACK;
}

/** Some clients cut or drop these, so whatever a model must know is in the tools' descriptions too. */
function instructions(folders: string[], shellInfo: string): string {
  return [
    `Run shell commands with exec, in the workspace ${folders.join(', ')}.`,
    ...(shellInfo ? [shellInfo] : []),
    'A slow command or a server goes on as a job: wait for it with exec_wait, never with sleep.',
    'Your jobs end soon after this connection closes.',
  ].join(' ');
}

function describe({ name, title, description, inputSchema, readOnly }: Tool): McpTool {
  // Claude Code otherwise hides a tool behind a search, even when it has no shell of its own.
  const _meta = { 'anthropic/alwaysLoad': true };
  return { name, title, description, inputSchema, annotations: { title, readOnlyHint: readOnly }, _meta };
}

function findTool(wanted: string): Tool {
  const tool = tools.find(({ name }) => name === wanted);
  if (tool) return tool;
  throw new Refusal(`Unknown tool ${show(wanted)}. The tools are ${tools.map(({ name }) => name).join(', ')}.`);
}
