import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { findCypress } from '../../../cypress/launch.ts'
import { readConventions, type Conventions } from '../../../explore/spec/conventions.ts'
import { Draft } from '../../../explore/spec/draft.ts'
import { planSpec, type Plan } from '../../../explore/spec/plan.ts'
import { cypressName, type Take } from '../../../explore/spec/take.ts'
import { UserError } from '../../../platform/errors.ts'
import { readJsonc } from '../../../platform/jsonc.ts'
import { projectPath } from '../../../platform/paths.ts'
import { isIgnored, readSettings } from '../../../platform/settings.ts'
import { lintSpec } from '../../../source/specs/lint.ts'
import { listSpecs } from '../../../source/specs/test-files.ts'
import { clip } from '../../../trace/text.ts'
import { findBaseUrl } from '../../base-url.ts'
import { shownPath } from '../../out-file.ts'
import type { Reply } from '../../reply.ts'
import type { ArgsOf, Context } from '../../tool.ts'
import type { params } from '../tool.ts'
import { checkOut, createSpec } from './file.ts'
import { specReport, type Export } from './report.ts'
import { findSource, rehearse, takeOfSession, type Source } from './source.ts'
import { tryDraft } from './trial.ts'

/** The run reports what is wrong with these, and a draft can do without. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

async function conventionsOf(out: string | undefined, context: Context) {
  const conventions = await readConventions(context.root, {
    cypressVersion: attempt(() => findCypress(context.root).version),
    baseUrl: await findBaseUrl(context),
  })
  const language = /\.[cm]?([jt]s)x?$/i.exec(out ?? '')?.[1]?.toLowerCase() as Conventions['language'] | undefined
  return { ...conventions, language: language ?? conventions.language }
}

function titlesOf({ name, title }: Source, { scenes }: Plan, given?: string) {
  const actions = scenes.flatMap(({ action }) => action ?? [])
  const opened = scenes.flatMap(({ requests }) => requests).findLast(({ kind }) => kind === 'document')?.url
  const page = opened && new URL(opened).pathname.match(/[a-z]{2,}(?![^/]*\d)/gi)?.join(' ')
  const last = actions.findLast(({ verb }) => verb !== 'open')
  const told = last ? `responds to ${clip(last.label.replace(/ \S*\[redacted.*/, ''), 60)}` : 'shows its page'
  return { suite: name ?? (page || 'home'), test: given ?? title ?? told }
}

/** Takes the secrets that only an ended session knew from the environment. Gives the names that nothing sets. */
function supplyVariables({ variables }: Take, draft: Draft, { env, root }: Context): string[] {
  const inFile = attempt(() => readJsonc(join(root, 'cypress.env.json'))) ?? {}
  for (const [name, value] of variables) variables.set(name, value ?? env[name] ?? env[`CYPRESS_${name}`])
  return [...variables]
    .filter(
      ([name, value]) => value === undefined && draft.variables.has(cypressName(name)) && !Object.hasOwn(inFile, name),
    )
    .map(([name]) => name)
}

/** Cypress runs only what its `specPattern` matches, so any other file is tried as a copy among the specs. */
async function tryFile(draft: Draft, file: string, take: Take, context: Context): Promise<Export['trial']> {
  const { conventions } = draft
  const isSpec = (await listSpecs(context.root)).includes(projectPath(context.root, file))
  const suffix = conventions.suffix.replace(/\.\w+$/, extname(file))
  const text = draft.render()
  const tried = isSpec ? file : createSpec(text, 'cyscope trial', undefined, { ...conventions, suffix })
  try {
    return await tryDraft(draft, tried, take, context)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { why: `it could not be run. ${error.message}`, detail: error.detail }
  } finally {
    if (!isSpec) {
      rmSync(tried, { force: true })
      if (readFileSync(file, 'utf8') === text) writeFileSync(file, draft.render())
    }
  }
}

export async function makeSpec(args: ArgsOf<typeof params>, context: Context): Promise<Reply> {
  const settings = readSettings(context.root)
  checkOut(args.out)
  const source = findSource(args.target, args.param, context)
  if (source.isRemote && !args.allowWrites) {
    throw new UserError(
      `The host of ${source.label} is not local, and a spec cannot hold back requests that change data there. Add --allow-writes to run its steps.`,
    )
  }
  const conventions = await conventionsOf(args.out, context)
  const take = source.session
    ? takeOfSession(source.session, context)
    : await rehearse(source, conventions, settings, context)
  if ('parts' in take) return take
  const plan = planSpec(take, conventions, (track, text) => isIgnored(settings, track, text), source.fault)
  if (plan.scenes.length < 2)
    throw new UserError(`No action passed in ${source.label}. Start with \`do "open URL; click …"\`.`)

  const titles = titlesOf(source, plan, args.title)
  const draft = new Draft(plan, conventions, titles)
  const file = createSpec(draft.render(), titles.suite, args.out, conventions)
  const unset = supplyVariables(take, draft, context)
  const trial = args.draft
    ? { why: 'it was not run, as --draft asks', wasAsked: true }
    : unset.length > 0
      ? { why: 'it was not run, since the secrets that the session typed are not stored' }
      : await tryFile(draft, file, take, context)
  const text = draft.render()
  const smells = lintSpec(text, projectPath(context.root, file))
  return specReport({ file, shown: shownPath(context, file), label: source.label, text, draft, smells, trial })
}
