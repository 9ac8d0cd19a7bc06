import { plural } from '../../trace/text.ts'
import { flowNameProblem, listFlows } from '../flow-files.ts'
import { fileOf, flag, type Verbs } from './verb.ts'

export const isPort = (text: string) => /^\d{1,5}$/.test(text) && Number(text) > 0 && Number(text) < 65_536

export const sessionVerbs: Verbs = {
  launch: {
    kind: 'session',
    flags: { browser: 'NAME', headed: '', profile: 'NAME' },
    check: (step) =>
      !/^[\w-]{1,64}$/.test(flag(step, 'profile') ?? 'none') && 'A profile is named with letters, digits, - and _.',
    async run(step, { sessions }) {
      const [browser, headed, profile] = [flag(step, 'browser'), !!flag(step, 'headed'), flag(step, 'profile')]
      return { note: await sessions.start({ kind: 'launch', browser, headed, profile }) }
    },
  },
  attach: {
    kind: 'session',
    args: 'PORT',
    flags: { target: 'TEXT', inspect: 'N' },
    check: ({ args }) => !isPort(args[0]!) && 'PORT is the number of a debug port on this machine.',
    async run(step, { sessions }) {
      const [port, inspect] = [Number(step.args[0]), Number(flag(step, 'inspect')) || undefined]
      return { note: await sessions.start({ kind: 'attach', port, inspect, target: flag(step, 'target') }) }
    },
  },
  electron: {
    kind: 'session',
    args: '[PATH] [ARGUMENT]',
    rest: 'list',
    flags: { binary: 'PATH', target: 'TEXT' },
    async run(step, context) {
      const [path = context.root, ...args] = step.args
      const [binary, target] = [flag(step, 'binary'), flag(step, 'target')]
      const way = { app: fileOf(context, path), args, binary: binary && fileOf(context, binary), target }
      return { note: await context.sessions.start({ kind: 'electron', ...way }) }
    },
  },
  close: { kind: 'session', run: async (_, { sessions }) => ({ note: await sessions.end('close') }) },
  detach: { kind: 'session', run: async (_, { sessions }) => ({ note: await sessions.end('detach') }) },
  sessions: {
    kind: 'session',
    run(_, { sessions }) {
      const lines = sessions.list()
      return lines.length > 0 ? { output: lines.join('\n') } : { note: 'none' }
    },
  },
  flows: {
    kind: 'session',
    run(_, { root }) {
      const lines = listFlows(root)
      return lines.length > 0 ? { output: lines.join('\n') } : { note: 'none in .cyscope/flows' }
    },
  },
  // Its steps follow it in the list: see `loadSteps`.
  flow: {
    kind: 'session',
    args: 'NAME [PARAM=VALUE]',
    rest: 'list',
    check: ({ args: [name, ...params] }) =>
      flowNameProblem(name!) ||
      (!params.every((param) => /^[\w-]+=/.test(param)) && 'Write a parameter as name=value.'),
    run: ({ args }) => ({ note: args[0] }),
  },
  save: {
    kind: 'session',
    args: 'NAME',
    flags: { last: 'N', force: '' },
    check: ({ args }) => flowNameProblem(args[0]!),
    run(step, { sessions, saveFlow }) {
      const steps = sessions.doneSteps().slice(-Number(flag(step, 'last') ?? 0))
      const file = saveFlow(step.args[0]!, steps, !!flag(step, 'force'))
      sessions.markSaved()
      const variables = [...new Set(steps.flatMap(({ env }) => Object.keys(env ?? {})))]
      return {
        note: `${plural(steps.length, 'step')} in ${file}${variables.length > 0 ? `; it reads ${variables.join(', ')} from the environment` : ''}`,
      }
    },
  },
}
