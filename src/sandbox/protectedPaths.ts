// The files of a workspace that programs outside the sandbox act on. A command inside may have written any of them.
import { closeSync, constants, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import path from 'node:path';
import { codeOf } from '../common/errors';
import { withLinksResolved } from '../common/paths';

const IN_FOLDER = ['.agent-exec', '.vscode'];
/** `commondir` says where the other three are. */
const IN_GIT_DIRECTORY = ['hooks', 'config', 'config.worktree', 'commondir'];
const GITS_OWN = ['branches', 'hooks', 'info', 'lfs', 'logs', 'modules', 'objects', 'refs', 'rr-cache', 'worktrees'];
/** Submodules and worktrees, each looked at before every command. Past it, the folder that holds them is read-only. */
const MAX_DIRECTORIES = 500;
/** Git's own limit on nested includes. */
const MAX_INCLUDES = 10;
/** Of one key in one file. Git takes the last. */
const MAX_VALUES = 10;
/** A configuration with thousands of branches. */
const buffer = Buffer.allocUnsafeSlow(1024 * 1024);

/** They exist, but need not lie inside the workspace. */
export function protectedPaths(folders: string[], writable: string[], home: string | undefined): string[] {
  const found = folders.flatMap((folder) => IN_FOLDER.map((name) => path.join(folder, name)));
  const usersConfigs = home ? [path.join(home, '.gitconfig'), path.join(home, '.config/git/config')] : [];
  /** Each git directory, with its working tree where that is known. It grows as it is read. */
  const directories = new Map<string, string | undefined>();
  const add = (directory: string, tree?: string): void => {
    const real = withLinksResolved(directory);
    if (directories.has(real) || reach(real) === undefined) return;
    if (directories.size < MAX_DIRECTORIES) directories.set(real, tree);
    else found.push(path.dirname(real));
  };
  const addChildren = (directory: string, except: string[] = []): void => {
    const names = foldersIn(directory);
    if (!names) found.push(directory);
    for (const name of names ?? []) if (!except.includes(name)) add(path.join(directory, name));
  };
  const addTree = (tree: string): void => {
    const entry = path.join(tree, '.git');
    const pointer = /^gitdir: (.+)/.exec(textOf(entry))?.[1];
    if (pointer !== undefined) found.push(entry);
    add(pointer === undefined ? entry : path.resolve(tree, pointer), tree);
  };
  for (const tree of new Set([...folders.flatMap(withParents), ...writable])) addTree(tree);

  for (const [directory, knownTree] of directories) {
    // A submodule's name can have slashes, so this may be only a step on the way to one.
    const isStep =
      knownTree === undefined && !['HEAD', 'config'].some((name) => existsSync(path.join(directory, name)));
    if (knownTree === undefined) addChildren(directory, isStep ? [] : GITS_OWN);
    if (isStep && reach(path.join(directory, 'HEAD')) === undefined) continue;
    found.push(...IN_GIT_DIRECTORY.map((name) => path.join(directory, name)));
    const common = path.resolve(directory, textOf(path.join(directory, 'commondir')).trim());
    const own = [path.join(common, 'config'), path.join(directory, 'config'), path.join(directory, 'config.worktree')];
    const configs = withIncludes([...usersConfigs, ...own], home);
    found.push(...configs.keys());
    const values = (key: string): string[] => [...configs.values()].flatMap((text) => valuesOf(text, key, home));
    const trees =
      knownTree === undefined ? values('worktree').map((tree) => path.resolve(directory, tree)) : [knownTree];
    for (const tree of trees) {
      found.push(...values('hooksPath').map((hooks) => path.resolve(tree, hooks)));
      addTree(tree);
    }
    add(common, path.dirname(common));
    for (const group of ['modules', 'worktrees']) addChildren(path.join(directory, group));
  }
  return [...new Set(found)].flatMap((file) => reach(file) ?? []);
}

function withParents(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...withParents(parent)];
}

/** The text of each file, and of those that it includes. */
function withIncludes(files: string[], home: string | undefined): Map<string, string> {
  const texts = new Map(files.map((file) => [file, textOf(file)]));
  for (const [file, text] of texts) {
    for (const section of text.match(/^[ \t]*\[include[^]*?(?=^[ \t]*\[|$(?![^]))/gim) ?? []) {
      for (const included of valuesOf(section, 'path', home).map((name) => path.resolve(path.dirname(file), name))) {
        if (texts.size < files.length + MAX_INCLUDES) texts.set(included, textOf(included));
      }
    }
  }
  return texts;
}

/** Git is not asked: that would cost a process for each command, and run it on files that a command wrote. */
function valuesOf(config: string, key: string, home: string | undefined): string[] {
  const lines = config.matchAll(new RegExp(`(?:^|\\])[ \\t]*${key}[ \\t]*=((?:"[^"\\n]*"|[^"#;\\n])*)`, 'gim'));
  return [...lines]
    .slice(-MAX_VALUES)
    .map(([, value = '']) => value.trim().replaceAll('"', ''))
    .filter((value) => value !== '' && !value.includes('\0'))
    .map((value) => (home && value.startsWith('~/') ? path.join(home, value.slice(2)) : value));
}

/** Undefined if it is there and cannot be listed. */
function foldersIn(directory: string): string[] | undefined {
  if (reach(directory) === undefined) return [];
  try {
    const entries = readdirSync(directory, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  } catch {
    return undefined;
  }
}

/**
 * The path if it exists, or else the locked folder that hides whether it does.
 * A command could lock `.git`, wait for a sandbox that saw nothing to protect there, and unlock it.
 */
function reach(file: string): string | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false }) && file;
  } catch (error) {
    return codeOf(error) === 'EACCES' ? reach(path.dirname(file)) : undefined;
  }
}

/** Empty for what cannot be read. A planted pipe must not block the engine. */
function textOf(file: string): string {
  if (!existsSync(file)) return '';
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, buffer.length, 0));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
