import { basename } from 'node:path';
import { Refusal } from '../common/errors';
import type { Sandbox } from '../sandbox/sandbox';
import { bash } from './bash/bash';
import type { Dialect } from './dialect';
import { shellEnvironment, withoutInternals } from './environment';
import { sh } from './sh/sh';

/** All that is needed to start a caller's shells. */
export interface ShellSetup {
  sandbox: Sandbox;
  program: string;
  dialect: Dialect;
  env: Record<string, string>;
  /** A script for a caller's first shell, and where it runs. */
  init: { script: string; cwd: string };
}

export interface ShellSettings {
  path: string;
  env: Record<string, string | null>;
  init: string;
}

const DIALECTS: [program: RegExp, dialect: Dialect][] = [
  [/^bash([-\d.]*)$/, bash],
  [/^(sh|dash|ash)$/, sh],
];
const DEFAULT_PROGRAMS = ['bash', 'sh'];

export async function resolveSetup(
  sandbox: Sandbox,
  settings: ShellSettings,
  editorEnvironment: Record<string, string | undefined>,
  firstFolder: string,
): Promise<ShellSetup> {
  const env = shellEnvironment(sandbox.baseEnvironment(withoutInternals(editorEnvironment)), settings.env);
  for (const name of settings.path ? [settings.path] : DEFAULT_PROGRAMS) {
    const dialect = dialectOf(name);
    const program = await sandbox.findProgram(name, env.PATH);
    if (program) return { sandbox, program, dialect, env, init: { script: settings.init, cwd: firstFolder } };
  }
  throw new Refusal(
    settings.path
      ? `agentExec.shell.path is ${JSON.stringify(settings.path)}, and there is no such program. Correct it or clear it.`
      : `No shell was found (${DEFAULT_PROGRAMS.join(', ')}). Install one, or set agentExec.shell.path.`,
  );
}

function dialectOf(path: string): Dialect {
  const dialect = DIALECTS.find(([program]) => program.test(basename(path)))?.[1];
  if (dialect) return dialect;
  const known = DIALECTS.map(([, { name }]) => name).join(', ');
  throw new Refusal(
    `agentExec.shell.path is ${JSON.stringify(path)}, a shell that Agent Exec cannot drive. Use one of ${known}, or clear it.`,
  );
}
