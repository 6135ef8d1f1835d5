/** The `agentExec.*` settings that the engine acts on, as plain data. docs/settings.md describes them. */
export interface Settings {
  shell: {
    /** Empty for the system's default. */
    path: string;
    /** The user's `terminal.integrated.env.*`, then `agentExec.shell.env`. Null removes a variable. */
    env: Record<string, string | null>;
    init: string;
  };
  jobs: { max: number; stopGraceSeconds: number; unattendedMinutes: number };
  transcripts: { maxMB: number; totalMB: number; keepDays: number; location: 'workspace' | 'storage' };
}

export const DEFAULT_SETTINGS: Settings = {
  shell: { path: '', env: {}, init: '' },
  jobs: { max: 64, stopGraceSeconds: 5, unattendedMinutes: 45 },
  transcripts: { maxMB: 256, totalMB: 1024, keepDays: 7, location: 'workspace' },
};

export interface Configuration {
  /** Absolute paths of the workspace folders, the first one first. */
  folders: string[];
  /** The client's own environment. The engine removes the editor's internal variables. */
  environment: Record<string, string | undefined>;
  settings: Settings;
}
