import { defineConfig } from 'vitest/config';

export default defineConfig({
  cacheDir: '../../node_modules/.vite',
  test: { testTimeout: 600_000, hookTimeout: 60_000 },
});
