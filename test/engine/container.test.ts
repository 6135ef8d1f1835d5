import { afterAll, beforeAll, expect } from 'vitest';
import { preparePodman } from '../support/containers';
import { describeSandbox } from '../support/sandboxes';

let podman: Awaited<ReturnType<typeof preparePodman>>;
let image: string;

beforeAll(async () => {
  podman = await preparePodman();
  image = await podman.makeImage({ programs: ['/bin/bash'] });
}, 600_000);
afterAll(async () => expect(await podman.dispose()).toEqual([]));

describeSandbox('a container', () => ({ sandbox: { kind: 'container', engine: 'podman', image } }), {
  environment: () => podman.environment,
  cases: (c) => !/git |node |python|seq -f/.test(JSON.stringify(c)),
});
