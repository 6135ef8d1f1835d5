// Real Podman, with images made from this machine's own programs, since none can be counted on to be pulled.
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { aptProgram } from '../../scripts/install.mjs';

// What Podman needs where there is no systemd, and limits cannot be raised.
const CONFIGURATION = `[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
`;

export async function preparePodman() {
  const program = await aptProgram('podman', ['podman', 'runc', 'uidmap', 'slirp4netns', 'iptables']);
  await aptProgram('runc', ['runc']);
  const busybox = await aptProgram('busybox', ['busybox-static']);
  const root = mkdtempSync(path.join(tmpdir(), 'agent-exec-podman-'));
  const environment = { CONTAINERS_CONF: path.join(root, 'containers.conf') };
  writeFileSync(environment.CONTAINERS_CONF, CONFIGURATION);
  const podman = async (...args: string[]) => (await execa(program, args, { env: environment })).stdout;
  const applets = (await execa(busybox, ['--list'])).stdout.split('\n').filter((name) => name !== 'busybox');
  const images: string[] = [];

  /** BusyBox `without` some of its programs, and with some of the machine's. Gives the image's id. */
  async function makeImage({ without = [] as string[], programs = [] as string[], changes = [] as string[] } = {}) {
    const tree = mkdtempSync(path.join(root, 'image-'));
    mkdirSync(path.join(tree, 'bin'), { mode: 0o755 });
    // Makes the image this run's alone.
    writeFileSync(path.join(tree, 'origin'), tree);
    for (const file of [busybox, ...programs]) {
      cpSync(file, path.join(tree, 'bin', path.basename(file)), { dereference: true });
      const libraries = (await execa('ldd', [file], { reject: false })).stdout.match(/\/\S+/g) ?? [];
      for (const library of libraries) cpSync(library, path.join(tree, library), { dereference: true });
    }
    for (const name of applets) if (!without.includes(name)) symlinkSync('busybox', path.join(tree, 'bin', name));
    await execa('tar', ['-C', tree, '--mode=a+rX', '-cf', `${tree}.tar`, '.']);
    const imported = await podman('import', '--quiet', ...changes.map((change) => `--change=${change}`), `${tree}.tar`);
    images.push(imported.replace('sha256:', ''));
    return images.at(-1)!;
  }

  const containersOf = async (image: string) =>
    (await podman('ps', '--all', '--quiet', `--filter=ancestor=${image}`)).split('\n').filter(Boolean);

  /** Removes all that was made here, and gives the containers that should not have been left. */
  async function dispose() {
    const left = (await Promise.all(images.map(containersOf))).flat();
    if (left.length > 0) await podman('rm', '--force', '--time=0', ...left);
    if (images.length > 0) await podman('rmi', ...images);
    rmSync(root, { recursive: true, force: true });
    return left;
  }

  return { program, environment, podman, makeImage, containersOf, dispose };
}
