import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Launch } from '../../cypress/launch.ts'
import { UserError } from '../../platform/errors.ts'
import { insideProject } from '../../platform/paths.ts'
import { plainTitle, type Plan } from '../../recorder/cypress/messages.ts'
import { findSpecs, readSpecPatterns, type SpecPatterns, type TestingType } from '../../source/find-specs.ts'
import { mayHaveTitle } from '../../source/spec-tree.ts'
import { readTimings, shardOf } from '../../store/shard.ts'
import type { RunRecord } from '../../trace/run.ts'
import type { Context } from '../tool.ts'
import { changedSpecs } from './changed.ts'
import type { RunArgs } from './launches.ts'
import { placeAt, readNames, type Named } from './named.ts'

function parseShard(text: string): { index: number; total: number } {
  const [index = 0, total = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? []
  if (index < 1 || index > total) throw new UserError('Write --shard I/N with I from 1 to N, such as --shard 2/4.')
  return { index, total }
}

/** The specs and tests that a call asks for. */
export class Selection {
  readonly plan: Plan = { filters: {} }
  /** The testing types that have something to run. */
  types: TestingType[] = []
  readonly shard?: NonNullable<RunRecord['shard']>
  readonly #configured: ReturnType<typeof readSpecPatterns>
  #names: Named[] = []
  #failed?: Map<string, Plan['filter']>
  readonly #matched = new Set<Named>()
  /** Why nothing is left to run. */
  whyEmpty = 'The project has no specs. `source specs` shows where Cypress looks for them.'

  constructor(
    private readonly args: RunArgs,
    private readonly context: Pick<Context, 'root' | 'cwd' | 'store' | 'env'>,
    private readonly options: Launch['options'],
  ) {
    this.#configured = readSpecPatterns(context.root, options.configFile)
    if (args.shard !== undefined) this.shard = { ...parseShard(args.shard), specs: [], suiteSize: 0 }
    if (args.test?.trim() === '') throw new UserError('--test needs a part of a title.')
    if (args.test) this.plan.filter = { text: plainTitle(args.test) }
  }

  async prepare(): Promise<this> {
    const { args, context } = this
    const { root, cwd } = context
    this.#names = await readNames(args.specs ?? [], root, cwd)
    if (args.failed) this.#failed = this.#lastFailures()
    const asked = (['e2e', 'component'] as const).filter((type) => args[type])
    const declared = this.#configured.types
    this.types = asked.length ? asked : declared.length ? declared : ['e2e']
    if (this.types.length === 1) return this

    // Each type takes a Cypress of its own, so one with nothing to run is left out.
    const lists = await Promise.all(this.types.map((type) => findSpecs(root, this.#configured[type])))
    const isWanted = (spec: string) =>
      (!this.#names.length || this.#names.some((name) => name.matches(spec))) && this.#failed?.has(spec) !== false
    const needed = this.types.filter((_, index) => lists[index]!.some(isWanted))
    const isUnplaced = this.#names.some((name) => !lists.flat().some(name.matches))
    const isOpen = isUnplaced || (!this.#configured.certain && !this.#names.length && !this.#failed)
    this.types = this.types.filter((type) => needed.includes(type) || (type === 'e2e' && (isOpen || !needed.length)))
    return this
  }

  /** The spec patterns, when they can be told without Cypress. */
  patterns(type: TestingType): SpecPatterns | undefined {
    const isOverridden = /spec_?pattern/i.test(JSON.stringify([this.options.config, Object.keys(this.context.env)]))
    return this.#configured.certain && !isOverridden ? this.#configured[type] : undefined
  }

  #lastFailures(): Map<string, Plan['filter']> {
    const { store, root } = this.context
    const last = store.lastRun('test')
    if (!last) throw new UserError('Nothing has run yet, so nothing has failed. Run without --failed.')
    const failed = new Map<string, Plan['filter']>()
    for (const { spec, error, tests, failed: count } of last.specs) {
      if (!count || !existsSync(join(root, spec))) continue
      const again = tests.filter(({ state }) => state === 'failed' || state === 'skipped')
      const named = [
        ...(failed.get(spec)?.tests ?? []),
        ...again.map(({ title, occurrence }) => ({ title, occurrence })),
      ]
      // A title that was redacted would match no test.
      failed.set(spec, error || JSON.stringify(named).includes('[redacted') ? undefined : { tests: named })
    }
    if (!failed.size) throw new UserError(`No test failed in the last run, ${last.runId}. Run without --failed.`)
    return failed
  }

  /** The specs of one testing type to run, or undefined for all. */
  async choose(type: TestingType, list: () => Promise<string[]>, isWarm: boolean): Promise<string[] | undefined> {
    const { args, shard } = this
    const { root, store } = this.context
    const names = this.#names
    const isCheap = isWarm || this.patterns(type) || this.types.length > 1
    const narrows = args.test || args.failed || args.changed || shard || args.repeat || args.workers
    if (!isCheap && !names.length && !narrows) return undefined
    const all =
      isCheap || !names.length || names.some(({ file }) => !file) ? await list() : names.map(({ file }) => file!)

    let specs = names.length ? [...new Set(names.flatMap((name) => all.filter(name.matches)))] : all
    for (const name of names) if (all.some(name.matches)) this.#matched.add(name)
    const missing = type === this.types.at(-1) && names.find((name) => !this.#matched.has(name))
    if (missing) throw notASpec(missing, all)
    for (const spec of specs) insideProject(root, spec)

    const narrow = (kept: string[], why: string) => {
      if (specs.length && !kept.length) this.whyEmpty = why
      specs = kept
    }
    if (shard) {
      shard.suiteSize! += specs.length
      const timings = args.timings ? readTimings(args.timings) : undefined
      narrow(shardOf(specs, shard.index, shard.total, timings), 'This shard has no specs. Use fewer shards.')
      shard.specs.push(...specs)
    }
    if (this.#failed)
      narrow(
        specs.filter((spec) => this.#failed!.has(spec)),
        'None of those specs failed in the last run.',
      )
    if (args.changed)
      narrow(await changedSpecs(store, specs, all), 'Nothing has changed since these specs last passed.')
    if (args.test && specs.length > 1) {
      const mayMatch = (spec: string) => mayHaveTitle(readFileSync(join(root, spec), 'utf8'), spec, args.test!)
      narrow(specs.filter(mayMatch), NO_TITLE)
    }
    for (const spec of specs) this.#addFilter(spec)
    if (specs.length && (this.plan.filter || Object.keys(this.plan.filters).length)) this.whyEmpty = NO_TITLE
    if (args.workers) {
      const durations = store.specDurations()
      specs = specs.toSorted((a, b) => (durations.get(b) ?? 1e9) - (durations.get(a) ?? 1e9))
    }
    return Array.from({ length: args.repeat ?? 1 }, () => specs).flat()
  }

  #addFilter(spec: string): void {
    const lines = this.#names.filter((name) => name.matches(spec)).map(({ line }) => line)
    const places = lines.map((line) => (line === undefined ? undefined : placeAt(this.context.root, spec, line)))
    const atLines = places.length && places.every((place) => !!place) ? { places } : undefined
    const failed = this.#failed?.get(spec)
    if (atLines || failed) this.plan.filters[spec] = { ...this.plan.filter, ...atLines, ...failed }
  }
}

const NO_TITLE = 'No test matches. `source specs SPEC` lists the titles of a spec; --test takes any part of one.'

function notASpec({ given, file }: Named, all: string[]): UserError {
  const some =
    [...all.slice(0, 10), ...(all.length > 10 ? [`and ${all.length - 10} more`] : [])].join('\n') || undefined
  const problem = file ? `${given} is not matched by \`specPattern\` in the Cypress config` : `No spec matches ${given}`
  return new UserError(`${problem}. ${some ? 'Name one of these:' : 'The project has no specs.'}`, some)
}
