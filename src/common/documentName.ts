export const DOCUMENT_SCHEME = 'agent-exec';

/** Enough to tell tabs apart without crowding them. */
const MAX_NAME_LENGTH = 32;

/** The path of a job's document. Only letters, digits and dashes get through, so it is safe as a file name too. */
export function documentPath(job: { number: number; name?: string; command: string }): string {
  const words = (job.name ?? job.command).slice(0, 200).match(/[A-Za-z0-9]+/g) ?? ['output'];
  const name = words.slice(0, 4).join('-').slice(0, MAX_NAME_LENGTH).replace(/-$/, '');
  return `/${job.number}/${name}.log`;
}
