import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Context } from '../../tool.ts'
import type { params } from '../tool.ts'

export type EditorId = (typeof params.editor.choices)[number]

export interface Editor {
  name: string
  /** Where it keeps its servers: relative to the project, and absolute for the user. */
  projectFile?: string
  userFile?: string
  /** The key above the servers. Default: `mcpServers`. */
  key?: string
  /** Files and folders that show it is in use, in the project or, when absolute, on the machine. */
  signs: string[]
  /** How a server learns the project, when it is not started there: by this variable, or by a path. */
  folder?: '${workspaceFolder}' | 'fixed'
  /** The folder above `skills/`, in the project and in the user's home. */
  skills?: string
}

export const homeOf = (env: Context['env']) => env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'] || homedir()

function appData(env: Context['env']): string {
  if (process.platform === 'win32') return env.APPDATA || join(homeOf(env), 'AppData', 'Roaming')
  if (process.platform === 'darwin') return join(homeOf(env), 'Library', 'Application Support')
  return env.XDG_CONFIG_HOME || join(homeOf(env), '.config')
}

export function knownEditors(env: Context['env']): Record<EditorId, Editor> {
  const home = (...parts: string[]) => join(homeOf(env), ...parts)
  const claudeFile = join(env.CLAUDE_CONFIG_DIR || home(), '.claude.json')
  const codexHome = env.CODEX_HOME || home('.codex')
  return {
    'claude-code': {
      name: 'Claude Code',
      projectFile: '.mcp.json',
      userFile: claudeFile,
      signs: ['.mcp.json', '.claude', 'CLAUDE.md', home('.claude'), claudeFile],
      skills: '.claude',
    },
    'claude-desktop': {
      name: 'Claude Desktop',
      userFile: join(appData(env), 'Claude', 'claude_desktop_config.json'),
      signs: [join(appData(env), 'Claude')],
      folder: 'fixed',
    },
    cursor: {
      name: 'Cursor',
      projectFile: '.cursor/mcp.json',
      userFile: home('.cursor', 'mcp.json'),
      signs: ['.cursor', '.cursorrules', home('.cursor')],
      folder: '${workspaceFolder}',
      skills: '.agents',
    },
    vscode: {
      name: 'VS Code',
      projectFile: '.vscode/mcp.json',
      key: 'servers',
      signs: ['.vscode', home('.vscode'), home('.vscode-server')],
      skills: '.agents',
    },
    windsurf: {
      name: 'Windsurf',
      userFile: home('.codeium', 'windsurf', 'mcp_config.json'),
      signs: ['.windsurf', '.windsurfrules', home('.codeium', 'windsurf')],
      folder: 'fixed',
      skills: '.agents',
    },
    roo: { name: 'Roo', projectFile: '.roo/mcp.json', signs: ['.roo', '.roomodes', home('.roo')], skills: '.agents' },
    codex: {
      name: 'Codex',
      projectFile: '.codex/config.toml',
      userFile: join(codexHome, 'config.toml'),
      key: 'mcp_servers',
      signs: ['.codex', codexHome],
      skills: '.agents',
    },
    gemini: {
      name: 'Gemini CLI',
      projectFile: '.gemini/settings.json',
      userFile: home('.gemini', 'settings.json'),
      signs: ['.gemini', 'GEMINI.md', home('.gemini')],
      skills: '.agents',
    },
  }
}

export const isInUse = ({ signs }: Editor, root: string) => signs.some((sign) => existsSync(resolve(root, sign)))
