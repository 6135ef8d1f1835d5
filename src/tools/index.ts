import { execTool } from './exec';
import { readTool } from './read';
import type { Tool } from './tool';

export { execTool, readTool };

export const tools: readonly Tool[] = [execTool, readTool];
