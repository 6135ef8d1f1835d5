// Texts that the build derives for the package.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

const IMAGE_ELSEWHERE =
  'To see the sidebar, run **Welcome: Open Walkthrough** and choose "Get Started with Agent Exec".';

/**
 * The README for the extension's page, whose reader has installed the extension already. That page follows links and
 * loads images only from the web: the editor drops a packaged or an embedded image, and vsce refuses both. Given a
 * `repository` in the manifest, vsce points them there. Without one, the walkthrough has the screenshot.
 */
export function listingOf(readme, { repository }) {
  const listing = readme.replace(/^## (Install, run and test|Docs)\n[^]*?(?=^## |(?![^]))/gm, '');
  if (repository) return listing;
  return listing
    .replace(/^!\[.*\]\((?!https:).*\)$/gm, IMAGE_ELSEWHERE)
    .replace(/ See \[[^\]]+\]\((?!https:)[^)]+\)\./g, '')
    .replace(/\[([^\]]+)\]\((?!https:)[^)]+\)/g, '$1');
}

/** The licence of each package that one of `files` belongs to. */
export function noticesOf(root, files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(path.resolve(root, folder, file), 'utf8').trim();
    const { name, version, license } = JSON.parse(read('package.json'));
    const texts = readdirSync(path.resolve(root, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    // A package that is published without its licence needs a copy here, or the build fails.
    const text = texts.map(read).join('\n\n') || read(path.join(import.meta.dirname, 'licences', `${name}.txt`));
    return `${name} ${version} (${license})\n\n${text}\n`;
  });
  return ['Agent Exec includes the following software.\n', ...notices].join(`\n${'-'.repeat(80)}\n\n`);
}
