import { existsSync, realpathSync } from 'node:fs'
import { messageOf, UserError } from '../../../platform/errors.ts'
import { builtFile, isInside, projectPath } from '../../../platform/paths.ts'
import { plural } from '../../../trace/text.ts'
import type { Reply } from '../../reply.ts'
import type { ArgsOf, Context } from '../../tool.ts'
import type { params } from '../tool.ts'
import { homeOf, isInUse, knownEditors } from './editors.ts'
import { replaceFile } from './files.ts'
import { literal } from './format.ts'
import { projectCli } from './launch.ts'
import { serverStep, skillSteps, type Step } from './plan.ts'

const WORDS = {
  add: ['add', 'added'],
  update: ['update', 'updated'],
  unchanged: ['up to date', 'up to date'],
  custom: ['keep yours', 'kept yours'],
  failed: ['cannot edit', 'cannot edit'],
}

function apply(step: Step): Step {
  try {
    if ('text' in step) replaceFile(step.file, step.text)
    return step
  } catch (error) {
    return { ...step, state: 'failed', reason: messageOf(error) }
  }
}

/** Only our own entry is shown: the rest of an editor's file often holds other servers' keys. */
function describe(step: Step, root: string) {
  const { state, what } = step
  const file = isInside(root, step.file) ? projectPath(root, step.file) : step.file
  const launch = 'launch' in step ? step.launch : undefined
  return { state, what, file, ...launch, ...(step.state === 'failed' && { reason: step.reason }) }
}

function lineOf({ state, what, file, reason, command, args }: ReturnType<typeof describe>, applied: boolean): string {
  const line = `${WORDS[state][Number(applied)]!.padEnd(11)} ${file} (${what})${reason ? `: ${reason}` : ''}`
  return command ? `${line}\n${' '.repeat(12)}command ${literal(command)}, args ${literal(args!)}` : line
}

export function init(args: ArgsOf<typeof params>, { root, env, via }: Context): Reply {
  const home = homeOf(env)
  if (args.global && via === 'mcp') {
    throw new UserError(
      "Files in the user's home are never changed over MCP. Ask the user to run `cyscope init --global`.",
    )
  }
  if (!args.global && existsSync(home) && realpathSync.native(home) === root) {
    throw new UserError(`${root} is your home, not a project. Run init in a project, or add --global.`)
  }
  const known = knownEditors(env)
  const found = args.editor
    ? [...new Set(args.editor)].map((id) => known[id])
    : Object.values(known).filter((editor) => isInUse(editor, root))
  const needGlobal = args.global ? [] : found.filter((editor) => !editor.projectFile)
  const guessed = !args.editor && found.length === needGlobal.length
  const editors = guessed ? [known['claude-code']] : found

  const scope = { root, home: args.global ? home : undefined }
  const planned = [
    ...editors.flatMap((editor) => serverStep(editor, scope)),
    ...(args.noSkill ? [] : skillSteps(editors, scope)),
  ]
  const applied = !!args.yes
  const steps = (applied ? planned.map(apply) : planned).map((step) => describe(step, root))
  const changes = steps.filter(({ state }) => state === 'add' || state === 'update')
  const failed = steps.some(({ state }) => state === 'failed')
  const count = plural(changes.length, 'file')
  const pending = !applied && changes.length > 0
  const done = changes.length > 0 ? `Changed ${count}. Restart the editor to load cyscope.` : 'Nothing was changed.'
  return {
    parts: [
      pending ? `This would change ${count}. Nothing was changed yet.` : done,
      guessed && 'No editor with a project file was found, so this is for Claude Code. Name another with --editor.',
      ...steps.map((step) => lineOf(step, applied)),
      failed && 'A file that cannot be edited is left as it was. Fix it and run init again, or add the entry yourself.',
      steps.some(({ state }) => state === 'custom') && 'To replace what you wrote, remove it and run init again.',
      needGlobal.length > 0 &&
        `Left out, as only your home has a file for it: ${needGlobal.map(({ name }) => name).join(', ')}. Add --global.`,
      args.global &&
        isInside(root, builtFile('cli.js')) &&
        "The entries depend on this project's install. For ones that outlive it, install cyscope globally and use that.",
      !args.global &&
        !projectCli(root) &&
        changes.some(({ command }) => command) &&
        "The path is this machine's. Before you commit it, run `npm install --save-dev cyscope` and init again.",
      pending &&
        `Add --yes to apply it${changes.some(({ command }) => !command) ? ', and --no-skill to leave out the skill' : ''}.`,
    ],
    json: { applied, steps, needGlobal: needGlobal.map(({ name }) => name) },
    exit: failed ? 2 : 0,
    ask: pending ? 'Apply it now?' : undefined,
  }
}
