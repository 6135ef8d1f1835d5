/** A file's text, inlined by esbuild and by vitest. */
declare module '*?raw' {
  const text: string;
  export default text;
}

/** A module bundled with all that it imports, as text for another process to run. */
declare module '*?program' {
  const text: string;
  export default text;
}
