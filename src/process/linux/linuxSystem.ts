import type { System } from '../system';
import { inputState } from './input';
import { listeningPorts, portsInUse } from './ports';
import { living, tree } from './tree';

export const linuxSystem: System = {
  tree: async (root, known) => tree(root, known),
  living: async (processes) => living(processes),
  inputState: async (root) => inputState(root),
  listeningPorts: async (processes) => listeningPorts(processes),
  portsInUse: async () => portsInUse(),
};
