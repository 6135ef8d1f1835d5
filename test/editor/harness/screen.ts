// All that the harness knows of the workbench's markup.
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';

const CONFIRMATIONS = { modal: '.monaco-dialog-box', inline: '.chat-confirmation-widget2:has(.monaco-button)' };

export interface Confirmation {
  /** Inline in a chat, modal outside one. */
  kind: 'inline' | 'modal';
  /** Title, message and buttons, as the person reads them. */
  text: string;
  element: Locator;
  /** Allows this one call, so that the next one asks again. */
  allow(): Promise<void>;
  skip(): Promise<void>;
  press(label: string | RegExp): Promise<void>;
}

/** The editor draws spaces as no-break spaces. */
const plain = (text: string) => text.replaceAll('\u00a0', ' ');

export function confirmations(page: Page): Locator {
  return page.locator(Object.values(CONFIRMATIONS).join(', ')).filter({ visible: true });
}

export async function readConfirmation(page: Page, run: (command: string) => Promise<unknown>): Promise<Confirmation> {
  await confirmations(page).first().waitFor();
  // A dialog covers the chat, so it has to be answered first.
  const kind = (await page.locator(CONFIRMATIONS.modal).isVisible()) ? 'modal' : 'inline';
  const element = page.locator(CONFIRMATIONS[kind]).filter({ visible: true }).first();
  const buttons = element.locator('.monaco-button');
  const answer = async (act: () => Promise<unknown>) => {
    // A handle, since the locator would move on to the next confirmation.
    const button = await buttons.first().elementHandle();
    await act();
    await button?.waitForElementState('hidden');
  };
  const press = (label: string | RegExp) => answer(() => buttons.filter({ hasText: label }).first().click());
  return {
    kind,
    element,
    text: plain(await element.innerText()),
    press,
    // The inline button is "Allow in this Session". Its keyboard command allows once.
    allow: () => (kind === 'modal' ? press(/^(Allow|Yes)/) : answer(() => run('workbench.action.chat.acceptTool'))),
    skip: () => press(/^(Skip|Cancel|No)/),
  };
}

export async function terminalText(page: Page): Promise<string> {
  const rows = await page.locator('.terminal-wrapper.active .xterm-rows:visible > div').allTextContents();
  return rows
    .map((row) => plain(row).trimEnd())
    .join('\n')
    .trimEnd();
}

export async function screenshot(page: Page, name: string): Promise<string> {
  const path = join(import.meta.dirname, '../../../test-results', `${name}.png`);
  await page.screenshot({ path });
  return path;
}
