import { execTool } from './exec';
import { inputTool } from './input';
import { listTool } from './list';
import { readTool } from './read';
import { stopTool } from './stop';
import type { Tool } from './tool';
import { waitTool } from './wait';

export { execTool, inputTool, listTool, readTool, stopTool, waitTool };

export const tools: readonly Tool[] = [execTool, waitTool, inputTool, readTool, stopTool, listTool];
