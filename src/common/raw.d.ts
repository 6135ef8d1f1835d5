/** A file's text, inlined by esbuild and by vitest. */
declare module '*?raw' {
  const text: string;
  export default text;
}
