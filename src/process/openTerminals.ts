/** The descriptors of this process's terminals. Apart from `Pty`, so that reading them does not load node-pty. */
export const openTerminals = new Set<number>();
